using System;
using System.Collections.Generic;
using System.Linq;
using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>Eyes and ears, at this transform, whose forward is where the body faces.</summary>
    public sealed class LimenAgent : LimenMember<LimenAgent>
    {
        // How fast the head closes its gap to Limen's, per second. It hides the steps between ticks.
        const float HeadRate = 25;

        [Tooltip("The agent's own body, which it neither sees nor hears.")]
        public LimenPerceivable Body;
        [Tooltip("Turned to where the agent looks. It must face ahead at the start, and this component must not be under it.")]
        public Transform Head;
        [Tooltip("Metres (X) and seconds (Y): how long it takes to notice a person whom it looks at by day.")]
        public List<Vector2> NoticeCurve = new List<Vector2>();
        [Tooltip("The things whose absence it notices.")]
        public List<LimenPerceivable> Expect = new List<LimenPerceivable>();
        [Tooltip("Zero means the default. The id, body, position, directions and velocity are filled in.")]
        public AgentSpec Settings = new AgentSpec();
        [Tooltip("Suspicion, sharing, filters and what it does with its eyes. Zero means the default.")]
        public TaskSpec Task = new TaskSpec();

        readonly Dictionary<long, double> awareness = new Dictionary<long, double>();
        readonly List<Recollection> beliefs = new List<Recollection>();
        // The head that is being turned, its rotation at rest relative to the body, and where it points now.
        Transform turnedHead;
        Quaternion headAtRest, headTurn;

        /// <summary>Every event of this agent's.</summary>
        public event Action<PerceptionEvent> Perceived;
        /// <summary>It has become aware of something that is still enabled.</summary>
        public event Action<LimenPerceivable> Noticed;
        /// <summary>It has lost sight of something that is still enabled.</summary>
        public event Action<LimenPerceivable> Lost;
        /// <summary>It has heard a sound. The event's position is its guess, not the truth.</summary>
        public event Action<PerceptionEvent> Heard;
        /// <summary>Something in Expect is not where it was.</summary>
        public event Action<PerceptionEvent> Missed;
        /// <summary>Its suspicion has crossed a threshold. The event's position is where to search.</summary>
        public event Action<PerceptionEvent> Suspected, Alerted, Calmed;

        /// <summary>Where its eyes, head and body point. It is all zeros before its first tick.</summary>
        public Glance Gaze { get; internal set; } = new Glance();

        /// <summary>Its level from 0 to 1, with the cause and the place. It needs Task.Suspicious.</summary>
        public Suspicion Suspicion { get; internal set; } = new Suspicion();

        /// <summary>What it remembers. It needs the world's WithBeliefs.</summary>
        public IReadOnlyList<Recollection> Beliefs => beliefs;

        /// <summary>From 0 to 1, for a stealth meter. At 1 the thing is noticed.</summary>
        public float AwarenessOf(LimenPerceivable thing) => awareness.TryGetValue(thing.Id, out double it) ? (float)it : 0;

        /// <summary>What it has already noticed would keep a meter full.</summary>
        internal float RisingAwareness => (float)awareness.Values.Where(it => it < 1).DefaultIfEmpty().Max();

        internal static void Receive(PerceiveResponse reply)
        {
            static LimenAgent Find(long id) => Enabled.TryGetValue(id, out var agent) ? agent : null;
            foreach (var agent in Enabled.Values)
            {
                agent.awareness.Clear();
                agent.beliefs.Clear();
                if (agent.Suspicion.Level != 0) agent.Suspicion = new Suspicion();
            }
            foreach (var row in reply.Awareness) Find(row.Agent)?.awareness.Add(row.Entity, row.Awareness);
            foreach (var row in reply.Memory) Find(row.Agent)?.beliefs.Add(row);
            foreach (var row in reply.Gaze) if (Find(row.Agent) is { } agent) agent.Gaze = row;
            foreach (var row in reply.Suspicion) if (Find(row.Agent) is { } agent) agent.Suspicion = row;
            foreach (var row in reply.Events) Find(row.Agent)?.Raise(row);
        }

        internal AgentSpec Describe()
        {
            Settings.Id = Id;
            Settings.Body = Body != null ? Body.Id : default(OptionalId);
            (Settings.Position, Settings.Forward, Settings.Up) = (transform.position, transform.forward, transform.up);
            var row = Settings.ShallowCopy();
            row.Velocity = VelocityUnless(row.Velocity);
            return row;
        }

        internal TaskSpec DescribeTask()
        {
            var row = Task.ShallowCopy();
            row.Agent = Id;
            if (NoticeCurve.Count > 0) row.NoticeCurve = NoticeCurve.SelectMany(it => new double[] { it.x, it.y }).ToList();
            // A thing that is stolen may have been destroyed, and still has its id.
            if (Expect.Count > 0) row.Expect = row.Expect.Union(Expect.Where(it => it is not null).Select(it => it.Id)).ToList();
            return row;
        }

        void Raise(PerceptionEvent happened)
        {
            void Tell<TValue>(Action<TValue> handlers, TValue value) => Handlers.Raise(handlers, value, thrown => Debug.LogException(thrown, this));
            Tell(Perceived, happened);
            Tell(happened.Kind switch
            {
                EventKind.Heard => Heard,
                EventKind.Missing => Missed,
                EventKind.Suspicious => Suspected,
                EventKind.Alerted => Alerted,
                EventKind.Calmed => Calmed,
                _ => null,
            }, happened);
            if (happened.Sensor != Sensor.Sight || !LimenPerceivable.Enabled.TryGetValue(happened.Subject, out var subject)) return;
            if (happened.Kind == EventKind.Noticed) Tell(Noticed, subject);
            if (happened.Kind == EventKind.Lost) Tell(Lost, subject);
        }

        void Reset() => Settings.Refresh = 0.2;

        // After the animator, which sets the head anew at each frame.
        void LateUpdate()
        {
            if (Head == null || Gaze.Head.IsZero) return;
            if (Head != turnedHead) (turnedHead, headAtRest, headTurn) = (Head, Quaternion.Inverse(transform.rotation) * Head.rotation, transform.rotation);
            headTurn = Quaternion.Slerp(headTurn, Quaternion.LookRotation(Gaze.Head, transform.up), 1 - (float)Math.Exp(-HeadRate * Time.deltaTime));
            Head.rotation = headTurn * headAtRest;
        }

        void OnDrawGizmos() => LimenGizmos.DrawMind(this);

        void OnDrawGizmosSelected() => LimenGizmos.DrawField(this);
    }
}
