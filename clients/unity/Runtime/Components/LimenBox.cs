using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>A door, or anything else that moves and blocks sight and sound. A LimenCell leaves it out.</summary>
    public sealed class LimenBox : LimenMember<LimenBox>
    {
        [Tooltip("As in a BoxCollider: along this transform's axes, and scaled with it.")]
        public Vector3 Center, Size = Vector3.one;
        public string Material = "wood_door";

        Vector3 Middle => transform.localToWorldMatrix.MultiplyPoint3x4(Center);

        Vector3 Extent => Triangles.Abs(Vector3.Scale(Size, transform.lossyScale));

        internal BoxSpec Describe()
        {
            var extent = Extent;
            return new BoxSpec
            {
                Id = Id,
                Center = Middle,
                Size = new Xyz(extent.z, extent.x, extent.y),
                Forward = transform.forward,
                Up = transform.up,
                Material = new MaterialSpec { Name = Material },
            };
        }

        void Reset()
        {
            if (TryGetComponent(out BoxCollider box)) (Center, Size) = (box.center, box.size);
        }

        void OnDrawGizmosSelected() => LimenGizmos.DrawBox(Middle, transform.rotation, Extent, Color.yellow);
    }
}
