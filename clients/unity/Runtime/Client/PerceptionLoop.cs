using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Limen.V1
{
    /// <summary>
    /// Calls Perceive from a game loop, one tick at a time. It holds the agents' state and the level, so
    /// any replica can answer the next tick. Use it from one thread; its events are raised in Update.
    /// </summary>
    public sealed class PerceptionLoop : IDisposable
    {
        const double FirstPauseSeconds = 0.05, LongestPauseSeconds = 2;
        const double SoundPatienceSeconds = 10;
        // Sounds that share an id must differ in their starts.
        const double StaggerSeconds = 1e-6;

        readonly PerceptionClient client;
        readonly Frame frame;
        readonly Lazy<Native> session;
        readonly SortedDictionary<string, Cell> cells = new SortedDictionary<string, Cell>(StringComparer.Ordinal);
        readonly List<SoundSpec> sounds = new List<SoundSpec>();
        readonly List<EditStateRequest> edits = new List<EditStateRequest>();
        Tick inFlight, answered;
        Task lastStarted = Task.CompletedTask;
        PerceiveResponse undelivered;
        // Null while the session has it.
        byte[] state = Array.Empty<byte>();
        double pauseSeconds, resumeAt = double.NegativeInfinity;

        /// <summary>All positions, in and out, are in <paramref name="frame"/>.</summary>
        public PerceptionLoop(PerceptionClient client, Frame frame = Frame.Unity)
        {
            (this.client, this.frame) = (client, frame);
            if (client.Engine != null) session = new Lazy<Native>(() => client.Engine.Value.Session(RecordPath));
        }

        /// <summary>A tick was answered.</summary>
        public event Action<PerceiveResponse> Answered;

        /// <summary>A tick was not. The state is as it was, and the next follows after a pause.</summary>
        public event Action<LimenException> Failed;

        /// <summary>In process, a file to record the run in, for `limen replay`. Set it before the first tick.</summary>
        public string RecordPath { get; set; }

        /// <summary>What the agents know. In process, reading it waits for the tick in flight. Setting it abandons that tick.</summary>
        public byte[] State
        {
            get => Settle() == null && state != null ? state : Tick.StateOf(session.Value);
            set
            {
                (state, resumeAt) = (value ?? Array.Empty<byte>(), double.NegativeInfinity);
                (inFlight, undelivered) = (null, null);
                sounds.Clear();
                edits.Clear();
            }
        }

        /// <summary>Adds or replaces a part of the level. Its Scene is uploaded once; leave it unchanged.</summary>
        public void SetCell(string name, PlacedScene placed) => cells[name] = new Cell(placed, cells.Values);

        /// <summary>Takes a part out of the level.</summary>
        public void RemoveCell(string name) => cells.Remove(name);

        /// <summary>Works out the level as it will be with these further parts, while ticks go on.</summary>
        public Task<PrepareResponse> Prepare(params PlacedScene[] coming)
        {
            var level = cells.Values.Concat(coming.Select(it => new Cell(it, cells.Values))).ToArray();
            var request = new PrepareRequest { Frame = frame };
            return Cell.Call(level, request.Scenes, () => client.Prepare(request));
        }

        /// <summary>The light on some points of the level. The loop fills in the frame and the scenes.</summary>
        public Task<LightAtResponse> LightAt(LightAtRequest request)
        {
            var bulk = new LightAtRequest { Frame = frame };
            var whole = new Merged(WireWriter.Encode(request), bulk);
            return Cell.Call(cells.Values.ToArray(), bulk.Scenes, () => client.Call<LightAtResponse>(nameof(client.LightAt), whole));
        }

        /// <summary>Why an agent did or did not perceive an entity or a sound at the last tick, in words.</summary>
        public Task<string> Why(long agent, long subject) => answered?.Why(agent, subject) ?? Task.FromResult("No tick has been answered yet.");

        /// <summary>Sends a finite sound with the next tick. While the server is away it waits for 10 s.</summary>
        public void Play(SoundSpec sound)
        {
            var copy = WireReader.Copy(sound);
            while (sounds.Any(it => it.Id == copy.Id && it.Start == copy.Start)) copy.Start -= Math.Max(StaggerSeconds, 1e-15 * Math.Abs(copy.Start));
            sounds.Add(copy);
        }

        /// <summary>Changes the state before the next tick. The loop fills in the frame and the first state.</summary>
        public void EditState(EditStateRequest edit) => edits.Add(WireReader.Copy(edit));

        /// <summary>Call it each frame; it never waits. When a tick is due, <paramref name="describe"/> makes a new request, or null for none.</summary>
        public void Update(double timeSeconds, Func<PerceiveRequest> describe)
        {
            if (undelivered != null) Deliver(undelivered);
            if (inFlight != null && inFlight.Reply.IsCompleted) Collect(timeSeconds);
            if (inFlight != null || undelivered != null || timeSeconds < resumeAt) return;
            var request = describe();
            if (request == null) return;
            (request.Frame, request.Time) = (frame, timeSeconds);
            request.Sounds.AddRange(sounds);
            inFlight = new Tick
            {
                Client = client,
                Session = session,
                Frame = frame,
                World = WireWriter.Encode(request),
                Level = cells.Values.ToArray(),
                Sounds = sounds.ToArray(),
                Edits = edits.ToArray(),
                State = state,
            };
            sounds.Clear();
            inFlight.Start(lastStarted);
            lastStarted = inFlight.Reply;
        }

        /// <summary>In process, waits for the tick in flight, ends the recording and frees the state.</summary>
        public void Dispose()
        {
            if (session == null) return;
            Task.WaitAny(lastStarted);
            if (session.IsValueCreated) session.Value.Dispose();
        }

        internal SavedLoop Save()
        {
            var settled = Settle();
            var saved = new SavedLoop { State = State, Undelivered = settled ?? undelivered };
            saved.Edits.AddRange(settled == null ? edits : edits.Except(inFlight.Edits));
            saved.Sounds.AddRange(settled == null && inFlight != null ? inFlight.Sounds.Concat(sounds) : sounds);
            return saved;
        }

        internal void Restore(SavedLoop saved)
        {
            State = saved.State;
            undelivered = saved.Undelivered;
            edits.AddRange(saved.Edits);
            sounds.AddRange(saved.Sounds);
        }

        /// <summary>Waits for a tick that is in flight in process, and gives its reply if it succeeded.</summary>
        PerceiveResponse Settle()
        {
            if (session == null || inFlight == null) return null;
            Task.WaitAny(inFlight.Reply);
            return inFlight.Reply.IsFaulted ? null : inFlight.Reply.Result;
        }

        void Collect(double timeSeconds)
        {
            var ended = inFlight;
            inFlight = null;
            if (ended.Reply.Exception?.InnerException is LimenException failure)
            {
                if (failure.IsTransient) sounds.InsertRange(0, ended.Sounds.Where(it => it.Start > timeSeconds - SoundPatienceSeconds));
                if (failure.Code is StatusCode.InvalidArgument or StatusCode.OutOfRange) edits.Remove(ended.EditAtFault);
                pauseSeconds = Math.Clamp(2 * pauseSeconds, FirstPauseSeconds, LongestPauseSeconds);
                resumeAt = timeSeconds + pauseSeconds;
                Handlers.RaiseThenThrow(Failed, failure);
                return;
            }
            var response = ended.Reply.GetAwaiter().GetResult();
            (state, pauseSeconds, answered) = (session == null ? response.State : null, 0, ended);
            edits.RemoveRange(0, ended.Edits.Length);
            Deliver(response);
        }

        void Deliver(PerceiveResponse response)
        {
            undelivered = null;
            Handlers.RaiseThenThrow(Answered, response);
        }
    }
}
