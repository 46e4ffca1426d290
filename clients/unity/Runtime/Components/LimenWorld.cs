using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>Gathers the enabled Limen components, ticks, and raises the agents' events. Have one.</summary>
    [DefaultExecutionOrder(-100), DisallowMultipleComponent]
    public sealed class LimenWorld : MonoBehaviour
    {
        [Tooltip("A server's address. Leave it empty to run in process.")]
        public string Url = "http://127.0.0.1:50051";
        public int TimeoutSeconds = 30;
        public float TicksPerSecond = 10;
        [Tooltip("Makes thresholds sharp, with nothing left to luck.")]
        public bool Predictable;
        [Tooltip("Keeps the agents' Beliefs, which makes replies much larger.")]
        public bool WithBeliefs;

        [Header("Environment"), Tooltip("Adds the scenes' Lights to the environment.")]
        public bool GathersLights;
        [Tooltip("The candelas of a lamp whose intensity is 1. In HDRP use 1.")]
        public float LampIntensity = 30;
        [Tooltip("The lux of a directional light whose intensity is 1. In HDRP use 1.")]
        public float SunIlluminance = 50_000;
        [Tooltip("Zero means the default in every field.")]
        public EnvironmentSpec Environment = new EnvironmentSpec();

        [Header("In process")]
        public int Threads = 1;
        [Tooltip("A folder, under Application.persistentDataPath, that keeps surveys of levels between runs.")]
        public string CacheFolder = "";
        [Tooltip("A folder, under Application.persistentDataPath, that gets a recording of each run.")]
        public string RecordFolder = "";

        static readonly List<LimenWorld> Awoken = new List<LimenWorld>();

        readonly HashSet<string> cells = new HashSet<string>();
        readonly SceneLights lights = new SceneLights();
        PerceptionClient client;
        PerceptionLoop loop;
        Task preparing;
        Task<LightAtResponse> measuring;
        [NonSerialized] LimenPerceivable[] measured;
        [NonSerialized] EnvironmentSpec lastEnvironment;
        [NonSerialized] bool needsPreparing;
        double untilTickSeconds;
        // Unity keeps these through a recompile, and never writes them to a scene.
        byte[] kept;
        string token;

        /// <summary>The bearer token. Set it before the world awakes; it is never saved in a scene.</summary>
        public static string Token { get; set; }

        /// <summary>The world that ticks: the last to awake, or null.</summary>
        public static LimenWorld Current => Awoken.Count > 0 ? Awoken[Awoken.Count - 1] : null;

        /// <summary>For whole replies, failures and edits. It is made at its first use, from the settings as they are then.</summary>
        public PerceptionLoop Loop => loop ?? Open();

        /// <summary>The simulation's clock, in seconds.</summary>
        public double Clock { get; set; }

        /// <summary>May change each request before it is sent. A task that it adds replaces the agent's own.</summary>
        public event Action<PerceiveRequest> Describing;

        /// <summary>The enabled cells have been surveyed, after a change to them. A loading screen can wait for this.</summary>
        public event Action<LimenWorld> Prepared;

        /// <summary>All that the agents know, with the clock, for a saved game. In process it waits for the tick in flight.</summary>
        public byte[] Save()
        {
            var saved = Loop.Save();
            saved.TimeSeconds = Clock;
            return saved.ToBytes();
        }

        /// <summary>Goes back to what Save gave. Damaged bytes throw InvalidDataException, and change nothing.</summary>
        public void Restore(byte[] bytes)
        {
            var saved = SavedLoop.FromBytes(bytes);
            Loop.Restore(saved);
            (Clock, untilTickSeconds) = (saved.TimeSeconds, 1 / Math.Max(TicksPerSecond, 0.01));
        }

        /// <summary>Every agent forgets the thing, with no event. Disable it too, or it will be noticed again.</summary>
        public void Forget(LimenPerceivable thing) => Loop.EditState(new EditStateRequest { Forget = { thing.Id } });

        /// <summary>Why the agent did or did not perceive a LimenPerceivable or a LimenSound at the last tick, in words.</summary>
        public Task<string> Why<T>(LimenAgent agent, T subject) where T : LimenMember<T> => Loop.Why(agent.Id, subject.Id);

        // The fields' own defaults are those that scenes and scripts from before these settings rely on.
        void Reset() => (Url, GathersLights) = ("", true);

        void Awake()
        {
            token = Token ?? System.Environment.GetEnvironmentVariable("LIMEN_TOKEN");
            OnEnable();
        }

        // A recompile calls OnDisable and OnEnable, but not Awake.
        void OnEnable()
        {
            if (!Awoken.Contains(this)) Awoken.Add(this);
        }

        void OnDisable()
        {
            if (Application.isEditor && loop != null) kept = Save();
        }

        void OnDestroy()
        {
            Awoken.Remove(this);
            loop?.Dispose();
            client?.Dispose();
            // With Reload Scene off, the editor uses this same object for the next run.
            (loop, client, kept, preparing, measuring, Clock) = (null, null, null, null, null, 0);
            cells.Clear();
        }

        PerceptionLoop Open()
        {
            static string Folder(string given) => string.IsNullOrEmpty(given) ? null : Path.Combine(Application.persistentDataPath, given);
            client = string.IsNullOrWhiteSpace(Url)
                ? PerceptionClient.InProcess(Threads, Folder(CacheFolder))
                : new PerceptionClient(Url, WebRequestTransport.Create(TimeoutSeconds), token);
            loop = new PerceptionLoop(client);
            if (Folder(RecordFolder) is { } folder) loop.RecordPath = Path.Combine(folder, $"{DateTime.UtcNow:yyyyMMdd-HHmmss-fff}.limen");
            loop.Answered += OnAnswered;
            loop.Failed += Warn;
            if (kept?.Length > 0) loop.Restore(SavedLoop.FromBytes(kept));
            return loop;
        }

        void LateUpdate()
        {
            if (Current != this) return;
            Clock += Time.deltaTime;
            untilTickSeconds -= Time.deltaTime;
            CollectSideCalls();
            double clockSeconds = Clock;
            // A handler that restores a save moves the clock, and the next tick must have the new time.
            Loop.Update(clockSeconds, () => Clock == clockSeconds && Current == this ? Describe() : null);
        }

        PerceiveRequest Describe()
        {
            if (untilTickSeconds > 0) return null;
            untilTickSeconds = 1 / Math.Max(TicksPerSecond, 0.01);
            UpdateCells();
            var request = new PerceiveRequest
            {
                Environment = DescribeEnvironment(),
                Predictable = Predictable,
                EventsOnly = !WithBeliefs,
                WithMotion = true,
                WithMeters = true,
                Vocabulary = 1,
            };
            request.Agents.AddRange(Tracked<LimenAgent>().Select(it => it.Describe()));
            request.Entities.AddRange(Tracked<LimenPerceivable>().Select(it => it.Describe()));
            request.Sounds.AddRange(Tracked<LimenSound>().Where(it => it.IsSteady).Select(it => it.Describe()));
            Handlers.Raise(Describing, request, Report);
            var tasked = new HashSet<long>(request.Tasks.Select(it => it.Agent));
            foreach (var row in request.Agents)
            {
                if (tasked.Add(row.Id) && LimenAgent.Enabled.TryGetValue(row.Id, out var agent)) request.Tasks.Add(agent.DescribeTask());
            }
            if (request.Environment != null) RowIds.MakeUnique(request.Environment);
            lastEnvironment = request.Environment;
            return request;
        }

        IEnumerable<T> Tracked<T>() where T : LimenMember<T>
        {
            foreach (var member in LimenMember<T>.Enabled.Values) member.Track(Clock);
            return LimenMember<T>.Enabled.Values;
        }

        EnvironmentSpec DescribeEnvironment()
        {
            var environment = (Environment ?? new EnvironmentSpec()).ShallowCopy();
            environment.Boxes = LimenBox.Enabled.Values.Select(it => it.Describe()).Concat(environment.Boxes).ToList();
            (environment.Volumes, environment.Lights) = (environment.Volumes.ToList(), environment.Lights.ToList());
            if (GathersLights) lights.AddTo(environment, Clock, LampIntensity, SunIlluminance);
            return environment;
        }

        void UpdateCells()
        {
            foreach (string key in cells.Where(it => !LimenCell.Enabled.ContainsKey(it)).ToArray())
            {
                Loop.RemoveCell(key);
                cells.Remove(key);
                needsPreparing = true;
            }
            foreach (var (key, cell) in LimenCell.Enabled)
            {
                if (!cells.Add(key)) continue;
                Loop.SetCell(key, new PlacedScene { Scene = cell.Export() });
                needsPreparing = true;
                lights.SearchAgain();
            }
        }

        // The side calls start after a tick, which has loaded the cells, so they need not send the triangles again.
        void OnAnswered(PerceiveResponse reply)
        {
            if (needsPreparing && preparing == null) (preparing, needsPreparing) = (Loop.Prepare(), false);
            if (measuring == null && lastEnvironment != null) MeasureLight();
            LimenAgent.Receive(reply);
        }

        void MeasureLight()
        {
            measured = LimenPerceivable.Enabled.Values.Where(it => it.MeasuresLight).ToArray();
            var points = measured.Select(it => it.Middle).SelectMany(it => new double[] { it.x, it.y, it.z }).ToList();
            if (points.Count > 0) measuring = Loop.LightAt(new LightAtRequest { Environment = lastEnvironment, Points = points });
        }

        void CollectSideCalls()
        {
            if (measuring?.IsCompleted == true)
            {
                if (measuring.IsFaulted) Warn(measuring.Exception.InnerException);
                else for (int n = 0; n < measured.Length; n++) measured[n].Illuminance = (float)measuring.Result.Illuminance[n];
                measuring = null;
            }
            if (preparing?.IsCompleted == true)
            {
                if (preparing.IsFaulted) Warn(preparing.Exception.InnerException);
                preparing = null;
                if (!needsPreparing) Handlers.Raise(Prepared, this, Report);
            }
        }

        void Warn(Exception failure) => Debug.LogWarning($"Limen: {failure.Message}", this);

        void Report(Exception thrown) => Debug.LogException(thrown, this);
    }
}
