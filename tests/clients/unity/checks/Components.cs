using System;
using System.IO;
using System.Linq;
using Limen;
using Limen.V1;
using UnityEngine;

sealed class Components : Stage
{
    static double Degrees(Vector3 direction) => Math.Atan2(direction.x, direction.z) * 180 / Math.PI;

    public object CheckStreaming()
    {
        AddThief();
        var wall = AddWall();
        int prepared = 0;
        World.Prepared += _ => prepared++;
        var hidden = After(1);
        Until(() => prepared == 1);
        wall.enabled = false;
        var seen = After(1);
        wall.enabled = true;
        var lost = After(2);
        Until(() => prepared >= 2);
        return Row(hidden, seen, lost);
    }

    public object CheckDoor()
    {
        AddThief();
        var door = Add<BoxCollider>(-1, 0, 5, it => (it.center, it.size) = (new Vector3(0.5f, 0.5f, 0), new Vector3(1, 1, 0.05f)));
        door.transform.localScale = new Vector3(2, 3, 1);
        Player.Send(door.gameObject.AddComponent<LimenBox>(), "Reset");
        var shut = After(1);
        door.transform.rotation = Quaternion.Euler(0, 90, 0);
        return Row(shut, After(1));
    }

    public object CheckRowsLeftAtIdZero()
    {
        AddThief();
        var it = World.Environment;
        foreach (double z in new[] { -5, 5 })
        {
            it.Boxes.Add(new BoxSpec { Center = new Xyz(0, 1.5, z), Size = new Xyz(0.1, 3, 3) });
            it.Volumes.Add(new VolumeSpec { Center = new Xyz(20, 0, z) });
            it.Lights.Add(new LightSpec { Position = new Xyz(20, 0, z), Hidden = true });
        }
        var hidden = After(1);
        long id = it.Boxes[1].Id;
        it.Boxes.RemoveAt(1);
        return Row(hidden, After(1), id);
    }

    public object CheckTwoPlaysInAFrame()
    {
        var sound = Add<LimenSound>(2, 0, 0, it => it.Id = 3);
        foreach (string preset in new[] { "footstep", "footstep", "shout", "shout" })
        {
            sound.Settings.Spectrum.Preset = preset;
            sound.Play();
        }
        sound.Settings.Spectrum.Preset = "nonsense";
        return After(1).Distinct();
    }

    public object CheckSteadyWithTheDefaultPreset()
    {
        World.WithBeliefs = true;
        var sound = Add<LimenSound>(2, 0, 0, it => it.Steady = true);
        sound.Play();
        After(3);
        int heard = Reply.Heard.Count;
        sound.enabled = false;
        After(0.5);
        return Row(heard, Reply.Heard.Count);
    }

    public object CheckVelocities()
    {
        var sound = Add<LimenSound>(0, 0, 0, it => it.Steady = true, Guard);
        PerceiveRequest sent = null;
        World.Describing += it => sent = it;
        return new[] { 0, 0.25f, 500 }.Select(x =>
        {
            Guard.transform.localPosition = new Vector3(x, 1.625f, 0);
            After(TickSeconds);
            return Row(sent.Agents[0].Velocity.X, sent.Sounds[0].Velocity.X);
        }).ToArray();
    }

    public object CheckThePlayerJoinsTheNextScene()
    {
        UnityEngine.Object.DontDestroyOnLoad(AddThief().gameObject);
        var first = After(1);
        Player.Frame(TickSeconds);
        Player.Unload(all: false);
        Guard = Add<LimenAgent>(0, 1.625f, 0);
        AddWorld();
        Listen();
        return Row(first, After(1));
    }

    public object CheckAThrowingHandler()
    {
        AddThief();
        var second = Add<LimenAgent>(0, 1.625f, 0, it => it.Id = 5);
        Guard.Perceived += it => throw new Exception("perceived");
        Guard.Noticed += it => throw new Exception("noticed");
        Guard.Noticed += it => Events.Add("first");
        second.Noticed += it => Events.Add("second");
        World.Describing += it => throw new Exception("describing");
        return Row(After(1), TakeLog().Distinct());
    }

    public object CheckAHandlerDestroysItsSubject()
    {
        AddThief();
        Guard.Noticed += it => UnityEngine.Object.DestroyImmediate(it.gameObject);
        return After(3);
    }

    public object CheckRecompile()
    {
        var thief = Add<LimenPerceivable>(4, 0, 10);
        AddWall();
        Add<Light>(0, 3, 0);
        var before = After(1);
        Player.Frame(TickSeconds);
        Player.Recompile(typeof(LimenWorld).Assembly);
        Listen();
        var spawned = Add<LimenPerceivable>(0, 0, -10);
        var same = After(1);
        thief.transform.localPosition = new Vector3(0, 0, 10);
        return Row(before.Concat(same).Concat(After(2)).Select(it => it.Replace($"{thief.Id}", "thief")), spawned.Id < thief.Id, LimenWorld.Current == World);
    }

    public object CheckSaving()
    {
        byte[] blank = World.Save();
        var thief = AddThief();
        After(1);
        byte[] saved = World.Save();
        thief.enabled = false;
        var lost = After(2);
        foreach (var damaged in new[] { saved.Take(0), saved.Take(saved.Length / 2), saved.Select((it, n) => n == 30 ? (byte)~it : it) })
        {
            try
            {
                World.Restore(damaged.ToArray());
            }
            catch (InvalidDataException)
            {
                Events.Add("damaged");
            }
        }
        Player.Frame(TickSeconds);
        World.Restore(saved);
        var again = After(2);
        thief.enabled = true;
        After(1);
        thief.enabled = false;
        World.Restore(blank);
        return Row(lost, again, After(2));
    }

    /// <summary>A save while the tick that raises an event is in flight.</summary>
    public object CheckASaveLosesNoEvent()
    {
        AddThief();
        byte[] saved = null;
        for (bool isAnswered; Events.Count == 0;)
        {
            void OnAnswered(PerceiveResponse _) => isAnswered = true;
            isAnswered = false;
            World.Loop.Answered += OnAnswered;
            Player.Frame(TickSeconds);
            saved = World.Save();
            Until(() => isAnswered);
            World.Loop.Answered -= OnAnswered;
        }
        Events.Clear();
        World.Restore(saved);
        return After(1);
    }

    public object CheckForgetting()
    {
        var thief = AddThief();
        After(1);
        World.Loop.EditState(new EditStateRequest { ShiftTime = double.NaN });
        World.Forget(thief);
        World.Restore(World.Save());
        return Row(After(2), TakeLog().Length);
    }

    public object CheckHead()
    {
        Guard.transform.rotation = Quaternion.Euler(0, 10, 0);
        // As in many rigs, the bone's own Y points ahead.
        Guard.Head = Add<Light>(0, 0, 0, it => it.transform.localRotation = Quaternion.Euler(90, 0, 0), Guard).transform;
        Guard.Task = new TaskSpec { Behaviour = GazeBehaviour.Track, Places = { 9, 1.625, 3 } };
        After(3);
        return Row(Degrees(Guard.Gaze.Eye), Degrees(Guard.Gaze.Head), Degrees(Guard.Head.up));
    }

    public object CheckLight()
    {
        (World.Environment.Illuminance, World.SunIlluminance) = (0.5, 100);
        var thief = AddThief();
        thief.MeasuresLight = true;
        var spot = Add<Light>(0, 2.9f, 10, it => (it.type, it.intensity, it.spotAngle) = (LightType.Spot, 2, 40));
        var changes = new Action[]
        {
            () => spot.transform.rotation = Quaternion.Euler(75, 0, 0),
            () => spot.transform.rotation = Quaternion.Euler(65, 0, 0),
            () => Add<Light>(0, 0, 0, it => it.type = LightType.Directional).transform.rotation = Quaternion.Euler(10, 0, 0),
            () => AddWall(),
        };
        return changes.Select(change =>
        {
            float before = thief.Illuminance;
            change();
            for (int tick = 0; tick < 200 && thief.Illuminance == before; tick++) After(TickSeconds);
            return thief.Illuminance;
        }).ToArray();
    }

    public object CheckMeterAndWhy()
    {
        Guard.NoticeCurve.AddRange(new[] { new Vector2(2, 0.5f), new Vector2(10, 2), new Vector2(40, 6) });
        var thief = AddThief();
        After(1.0625);
        float halfway = Guard.AwarenessOf(thief);
        AddWall();
        After(1);
        return Row(halfway, Guard.AwarenessOf(thief), Await(World.Why(Guard, thief)));
    }

    public object CheckSuspicion()
    {
        var idol = AddThief();
        Guard.Expect.Add(idol);
        (Guard.Task.Suspicious, Guard.Task.CalmTime) = (true, 4);
        var raised = new System.Collections.Generic.List<string>();
        Guard.Missed += _ => raised.Add("missed");
        Guard.Suspected += _ => raised.Add("suspected");
        Guard.Calmed += _ => raised.Add("calmed");
        After(2);
        UnityEngine.Object.DestroyImmediate(idol.gameObject);
        for (int tick = 0; tick < 160 && raised.Count == 0; tick++) After(TickSeconds);
        var it = Guard.Suspicion;
        After(5);
        return Row(raised.Distinct(), it.Cause.ToString(), (Vector3)it.Position, it.Level > 0.4, Guard.Suspicion.Level);
    }

    public object CheckGizmos()
    {
        World.WithBeliefs = true;
        Guard.NoticeCurve.Add(new Vector2(20, 0.5f));
        AddThief(4);
        AddWall();
        After(2);
        Player.Drawn.Clear();
        Player.SendToAll("OnDrawGizmos");
        Player.SendToAll("OnDrawGizmosSelected");
        Vector3 Only(string shape) => Player.Drawn.Single(it => it.Shape == shape).Point;
        var ends = Player.Drawn.Where(it => it.Shape == "line").Select(it => it.Point).ToArray();
        return Row(Only("sphere"), Only("box"), ends.Max(it => (it - Guard.transform.position).magnitude), ends.Count(it => Math.Abs(it.x) == 2));
    }
}

sealed class InProcess : Stage
{
    protected override void SetUp(LimenWorld world) => (world.RecordFolder, world.CacheFolder) = ("runs \"é\\", "cache");

    public object CheckRecording()
    {
        byte[] blank = World.Save();
        AddThief(4);
        AddWall();
        After(1);
        World.Restore(blank);
        After(0.5);
        return null;
    }
}

sealed class NoLibrary : Stage
{
    public object CheckNoLibrary()
    {
        After(TickSeconds);
        return TakeLog();
    }
}
