using System;
using System.Collections.Generic;
using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>A component that is part of the current world while it is enabled.</summary>
    public abstract class LimenMember<T> : MonoBehaviour where T : LimenMember<T>
    {
        // Anything faster has been teleported.
        const float FastestMetresPerSecond = 100;

        /// <summary>They belong to no world, so that one that outlives its scene joins the next.</summary>
        internal static readonly Dictionary<long, T> Enabled = new Dictionary<long, T>();
        static long lastAutomaticId;

        [SerializeField, Tooltip("Above 0 and unique among its kind, where a saved state must still know it. 0 picks one for this run.")]
        long id;

        [NonSerialized] bool hasJoined;
        Vector3 lastPosition, velocity;
        double lastSeconds = double.PositiveInfinity;

        /// <summary>Its id in requests, replies and the state. Give one to what you spawn, if a saved state must still know it.</summary>
        public long Id
        {
            get => id != 0 ? id : id = --lastAutomaticId;
            set
            {
                bool wasJoined = hasJoined;
                OnDisable();
                id = value;
                if (wasJoined) OnEnable();
            }
        }

        /// <summary>Works out its velocity since the last tick.</summary>
        internal void Track(double clockSeconds)
        {
            var moved = transform.position - lastPosition;
            float seconds = (float)(clockSeconds - lastSeconds);
            velocity = moved.magnitude < FastestMetresPerSecond * seconds ? moved / seconds : Vector3.zero;
            (lastPosition, lastSeconds) = (transform.position, clockSeconds);
        }

        private protected Xyz VelocityUnless(Xyz given) => given.IsZero ? (Xyz)velocity : given;

        private protected void OnEnable()
        {
            (velocity, lastSeconds, hasJoined) = (Vector3.zero, double.PositiveInfinity, true);
            // A recompile restarts the count, and keeps the ids.
            lastAutomaticId = Math.Min(lastAutomaticId, id);
            // Instantiate copies the id along with all else.
            while (!Enabled.TryAdd(Id, (T)this))
            {
                if (id > 0) Debug.LogWarning($"Limen: the id {id} is taken, so another is used", this);
                id = 0;
            }
        }

        private protected void OnDisable()
        {
            if (hasJoined) Enabled.Remove(id);
            hasJoined = false;
        }
    }
}
