using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>Something that agents can hear, at this transform and facing along it. It plays no audio.</summary>
    public sealed class LimenSound : LimenMember<LimenSound>
    {
        const double DefaultSeconds = 0.5;

        [Tooltip("Sounds for as long as it is enabled, like a generator. Otherwise call Play.")]
        public bool Steady;
        [Tooltip("The body that makes it.")]
        public LimenPerceivable Emitter;
        [Tooltip("Zero means the default. The id, emitter, position, direction, velocity and start are filled in.")]
        public SoundSpec Settings = new SoundSpec { Spectrum = new SpectrumSpec { Preset = "footstep" } };

        /// <summary>Sounds once, now, unless it is steady. If neither the settings nor their preset gives a duration, it lasts 0.5 s.</summary>
        public void Play()
        {
            var world = LimenWorld.Current;
            if (world == null || IsSteady) return;
            var sound = Describe();
            sound.Start = world.Clock;
            if (sound.DefaultDuration == 0) sound.DefaultDuration = DefaultSeconds;
            world.Loop.Play(sound);
        }

        internal bool IsSteady => Steady || Settings.Steady;

        internal SoundSpec Describe()
        {
            Settings.Id = Id;
            Settings.Emitter = Emitter != null ? Emitter.Id : default(OptionalId);
            Settings.Position = transform.position;
            var row = Settings.ShallowCopy();
            (row.Velocity, row.Steady) = (VelocityUnless(row.Velocity), IsSteady);
            if (row.Forward.IsZero) row.Forward = transform.forward;
            return row;
        }

        void OnDrawGizmosSelected() => LimenGizmos.DrawSound(transform);
    }
}
