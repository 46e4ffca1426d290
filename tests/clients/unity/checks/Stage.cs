// A world that ticks 16 times in a second, with a guard at the origin who faces +Z. Each method of a
// subclass whose name starts with "Check" runs on a new stage, and what it gives is printed as JSON.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Limen;
using Limen.V1;
using UnityEngine;

abstract class Stage
{
    protected const float TickSeconds = 1 / 16f;
    protected static string Url;

    protected LimenWorld World;
    protected LimenAgent Guard;
    protected PerceiveResponse Reply;
    protected readonly List<string> Events = new List<string>();
    int outcomes;

    /// <summary>The arguments are a server's URL or "", and the subclasses to run.</summary>
    static void Main(string[] arguments)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Player.Start();
        Url = arguments[0];
        foreach (var check in arguments.Skip(1).SelectMany(it => Type.GetType(it).GetMethods()).Where(it => it.Name.StartsWith("Check")))
        {
            var stage = (Stage)Activator.CreateInstance(check.DeclaringType);
            stage.AddWorld();
            stage.Guard = Add<LimenAgent>(0, 1.625f, 0, it => it.Id = 1);
            stage.Listen();
            Console.WriteLine($"result {{\"{check.Name.Substring(5)}\": {Json(check.Invoke(stage, null))}}}");
            Player.Unload(all: true);
            if (Player.Log.Count > 0) throw new InvalidOperationException($"{check.Name} left a log: {Json(Player.Log)}");
        }
    }

    static string Json(object value) => value switch
    {
        null => "null",
        bool it => it ? "true" : "false",
        string it => $"\"{it.Replace("\"", "'").Replace('\n', ' ')}\"",
        Vector3 it => Json(new[] { it.x, it.y, it.z }),
        IEnumerable it => $"[{string.Join(",", it.Cast<object>().Select(Json))}]",
        _ => value.ToString(),
    };

    protected static object[] Row(params object[] values) => values;

    /// <summary>As in a scene that is loaded, the settings come before Awake.</summary>
    protected static T Add<T>(float x, float y, float z, Action<T> set = null, Component parent = null) where T : Component
    {
        var holder = new GameObject { name = typeof(T).Name };
        holder.SetActive(false);
        (holder.transform.parent, holder.transform.localPosition) = (parent?.transform, new Vector3(x, y, z));
        var component = holder.AddComponent<T>();
        set?.Invoke(component);
        holder.SetActive(true);
        return component;
    }

    protected static LimenPerceivable AddThief(float x = 0) => Add<LimenPerceivable>(x, 0, 10, it => (it.Id, it.Settings.Kind) = (2, "thief"));

    protected static LimenCell AddWall()
    {
        var cell = Add<LimenCell>(0, 0, 0, it => it.Material = "brick");
        Add<BoxCollider>(0, 1.5f, 8, it => it.size = new Vector3(4, 3, 0.25f), cell);
        return cell;
    }

    protected static T Await<T>(Task<T> task)
    {
        Until(() => task.IsCompleted);
        return task.Result;
    }

    /// <summary>Runs frames in which no time passes.</summary>
    protected static void Until(Func<bool> isDone)
    {
        for (; !isDone(); Thread.Sleep(1)) Player.Frame(0);
    }

    protected static string[] TakeLog()
    {
        string[] log = Player.Log.ToArray();
        Player.Log.Clear();
        return log;
    }

    protected virtual void SetUp(LimenWorld world) => Player.Send(world, "Reset");

    protected void AddWorld() => World = Add<LimenWorld>(0, 0, 0, it =>
    {
        SetUp(it);
        (it.Url, it.TicksPerSecond, it.Predictable) = (Url, 16, true);
    });

    protected void Listen()
    {
        Guard.Perceived -= OnPerceived;
        Guard.Perceived += OnPerceived;
    }

    protected virtual void OnPerceived(PerceptionEvent it)
    {
        if (it.Kind != EventKind.LevelChanged) Events.Add($"{it.Kind.ToString().ToLowerInvariant()} {it.Subject}");
    }

    /// <summary>Waits for each tick, and gives the events of that time.</summary>
    protected string[] After(double seconds)
    {
        void OnAnswered(PerceiveResponse reply) => (Reply, outcomes) = (reply, outcomes + 1);
        void OnFailed(LimenException _) => outcomes++;
        World.Loop.Answered += OnAnswered;
        World.Loop.Failed += OnFailed;
        for (int n = 0; n < Math.Round(seconds / TickSeconds); n++)
        {
            Player.Frame(TickSeconds);
            int before = outcomes;
            Until(() => outcomes > before);
        }
        World.Loop.Answered -= OnAnswered;
        World.Loop.Failed -= OnFailed;
        string[] told = Events.ToArray();
        Events.Clear();
        return told;
    }
}
