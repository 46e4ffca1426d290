using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>Something that agents can see: a box that stands on this transform.</summary>
    public sealed class LimenPerceivable : LimenMember<LimenPerceivable>
    {
        [Tooltip("Keeps Illuminance up to date, for a light gem.")]
        public bool MeasuresLight;
        [Tooltip("Zero means the default, a standing person. The id, position, directions and velocity are filled in.")]
        public EntitySpec Settings = new EntitySpec();

        /// <summary>The light on its middle, in lux. It needs MeasuresLight.</summary>
        public float Illuminance { get; internal set; }

        /// <summary>Along the transform's axes.</summary>
        internal Vector3 Extent
        {
            get
            {
                static float Or(double given, float usual) => given > 0 ? (float)given : usual;
                return new Vector3(Or(Settings.Size.Y, 0.5f), Or(Settings.Size.Z, 1.8f), Or(Settings.Size.X, 0.3f));
            }
        }

        internal Vector3 Middle => transform.position + transform.up * (Extent.y / 2);

        internal EntitySpec Describe()
        {
            Settings.Id = Id;
            (Settings.Position, Settings.Forward, Settings.Up) = (transform.position, transform.forward, transform.up);
            var row = Settings.ShallowCopy();
            row.Velocity = VelocityUnless(row.Velocity);
            return row;
        }

        void OnDrawGizmosSelected() => LimenGizmos.DrawBox(Middle, transform.rotation, Extent, Color.green);
    }
}
