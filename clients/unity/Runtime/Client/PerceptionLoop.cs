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
    public sealed class PerceptionLoop
    {
        const double FirstPauseSeconds = 0.05, LongestPauseSeconds = 2;
        const double SoundPatienceSeconds = 10;

        sealed class Cell
        {
            public PlacedScene Placed;
            public string Digest;
        }

        /// <summary>A request in two parts, which protobuf merges. The game may change its objects while the bulk is encoded.</summary>
        sealed class Snapshot : IMessage
        {
            public byte[] World;
            public PerceiveRequest Bulk;

            void IMessage.Write(WireWriter writer)
            {
                writer.Fields(World);
                ((IMessage)Bulk).Write(writer);
            }

            bool IMessage.ReadField(WireReader reader, int number) => false;
        }

        readonly PerceptionClient client;
        readonly Frame frame;
        readonly SortedDictionary<string, Cell> cells = new SortedDictionary<string, Cell>(StringComparer.Ordinal);
        readonly List<SoundSpec> sounds = new List<SoundSpec>();
        SoundSpec[] soundsInFlight = Array.Empty<SoundSpec>();
        Task<PerceiveResponse> inFlight;
        byte[] state = Array.Empty<byte>();
        double pauseSeconds, resumeAt = double.NegativeInfinity;

        /// <summary>All positions, in and out, are in <paramref name="frame"/>.</summary>
        public PerceptionLoop(PerceptionClient client, Frame frame = Frame.Unity) => (this.client, this.frame) = (client, frame);

        /// <summary>A tick was answered.</summary>
        public event Action<PerceiveResponse> Answered;

        /// <summary>A tick was not. The state is as it was, and the next follows after a pause.</summary>
        public event Action<LimenException> Failed;

        /// <summary>What the agents know, for a save game. Setting it abandons the tick in flight.</summary>
        public byte[] State
        {
            get => state;
            set
            {
                (state, inFlight, resumeAt) = (value, null, double.NegativeInfinity);
                sounds.Clear();
            }
        }

        /// <summary>Adds or replaces a part of the level. Its Scene is uploaded once; leave it unchanged.</summary>
        public void SetCell(string name, PlacedScene placed)
        {
            // Moving a cell, or placing its scene again, uploads nothing.
            string known = cells.Values.FirstOrDefault(it => it.Placed.Scene == placed.Scene)?.Digest;
            cells[name] = new Cell { Placed = placed, Digest = placed.Scene == null ? placed.Digest : known };
        }

        /// <summary>Has the server work out the level as it will be with these further parts, while ticks go on.</summary>
        public Task<PrepareResponse> Prepare(params PlacedScene[] coming)
        {
            var level = cells.Values.Concat(coming.Select(it => new Cell { Placed = it, Digest = it.Scene == null ? it.Digest : null })).ToArray();
            var request = new PrepareRequest { Frame = frame };
            request.Scenes.AddRange(level.Select(Placement));
            return WithLostScenes(request.Scenes, level, () => client.Prepare(request));
        }

        /// <summary>Takes a part out of the level.</summary>
        public void RemoveCell(string name) => cells.Remove(name);

        /// <summary>Sends a finite sound with the next tick. While the server is away it waits for 10 s.</summary>
        public void Play(SoundSpec sound) => sounds.Add(sound);

        /// <summary>Call it each frame; it never waits. When a tick is due, <paramref name="describe"/> makes a new request, or null for none.</summary>
        public void Update(double timeSeconds, Func<PerceiveRequest> describe)
        {
            if (inFlight != null && inFlight.IsCompleted) Collect(timeSeconds);
            if (inFlight != null || timeSeconds < resumeAt) return;
            var request = describe();
            if (request == null) return;
            (request.Frame, request.Time) = (frame, timeSeconds);
            soundsInFlight = sounds.ToArray();
            sounds.Clear();
            request.Sounds.AddRange(soundsInFlight);
            var snapshot = new Snapshot { World = WireWriter.Frame(request), Bulk = new PerceiveRequest { State = state } };
            inFlight = Tick(snapshot, cells.Values.ToArray());
        }

        void Collect(double timeSeconds)
        {
            var ended = inFlight;
            inFlight = null;
            if (ended.Exception?.InnerException is LimenException failure)
            {
                if (failure.IsTransient) sounds.InsertRange(0, soundsInFlight.Where(it => it.Start > timeSeconds - SoundPatienceSeconds));
                pauseSeconds = Math.Clamp(2 * pauseSeconds, FirstPauseSeconds, LongestPauseSeconds);
                resumeAt = timeSeconds + pauseSeconds;
                Failed?.Invoke(failure);
                return;
            }
            var response = ended.GetAwaiter().GetResult();
            (state, pauseSeconds) = (response.State, 0);
            Answered?.Invoke(response);
        }

        async Task<PerceiveResponse> Tick(Snapshot request, Cell[] level)
        {
            var placements = request.Bulk.Scenes;
            foreach (var cell in level)
            {
                var it = cell.Placed;
                cell.Digest ??= level.FirstOrDefault(other => other.Placed.Scene == it.Scene && other.Digest != null)?.Digest
                    ?? (await client.LoadScene(new LoadSceneRequest { Frame = frame, Scene = it.Scene })).Digest;
                placements.Add(Placement(cell));
            }
            return await WithLostScenes(placements, level, () => client.Call<PerceiveResponse>(nameof(client.Perceive), request));
        }

        /// <summary>It holds the triangles only if the cell has no digest yet.</summary>
        static PlacedScene Placement(Cell cell)
        {
            var it = cell.Placed;
            var scene = cell.Digest == null ? it.Scene : null;
            return new PlacedScene { Digest = cell.Digest ?? "", Scene = scene, Position = it.Position, Forward = it.Forward, Up = it.Up, Scale = it.Scale };
        }

        static async Task<T> WithLostScenes<T>(List<PlacedScene> placements, Cell[] level, Func<Task<T>> call)
        {
            while (true)
            {
                try
                {
                    return await call();
                }
                catch (LimenException refusal) when (refusal.Code == StatusCode.NotFound)
                {
                    // Inline, because behind a balancer an upload may reach another replica than the tick.
                    var supplied = new HashSet<string>();
                    foreach (var (placed, scene) in placements.Zip(level, (placed, cell) => (placed, cell.Placed.Scene)))
                    {
                        bool isWanted = placed.Scene == null && scene != null && refusal.Message.Contains(placed.Digest);
                        if (isWanted && supplied.Add(placed.Digest)) placed.Scene = scene;
                    }
                    if (supplied.Count == 0) throw;
                }
            }
        }
    }
}
