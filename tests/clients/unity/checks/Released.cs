// A game that uses the components as their first release had them, and nothing newer.
using System.Linq;
using Limen;
using Limen.V1;
using UnityEngine;

sealed class Released : Stage
{
    // A saved scene lacks the newer fields, and Reset is not called for it.
    protected override void SetUp(LimenWorld world) => (LimenWorld.Token, world.TimeoutSeconds) = (null, 20);

    public object CheckReleasedGame()
    {
        var cell = Add<LimenCell>(0, 0, 0, it => it.Material = "brick");
        Levels.AddMesh(cell, 4).transform.localPosition = new Vector3(0, 1.5f, 7);
        Add<Light>(0, 3, 0);
        var thief = Add<LimenPerceivable>(0, 0, 10, it => it.Settings.Velocity = new Xyz(0, 0, 0.5));
        var steps = Add<LimenSound>(1, 0, 0, it => it.Emitter = thief);
        Guard.Body = Add<LimenPerceivable>(0, 0, 0);
        Guard.Settings.Acuity = 2;
        var told = new System.Collections.Generic.List<string>();
        Guard.Noticed += it => told.Add($"noticed {it == thief}");
        Guard.Lost += it => told.Add($"lost {it == thief}");
        Guard.Heard += it => told.Add($"heard {it.Subject == steps.Id}");
        PerceiveRequest sent = null;
        LimenWorld.Current.Describing += request =>
        {
            request.Tasks.Add(new TaskSpec { Agent = Guard.Id, LoseAfter = 0.25 });
            (sent, request.EventsOnly) = (request, false);
        };
        steps.Play();
        After(1);
        cell.enabled = false;
        After(1);
        var (state, clock, remembered) = (World.Loop.State, World.Clock, Reply.Memory.Count);
        cell.enabled = true;
        After(0.5);
        (World.Loop.State, World.Clock) = (state, clock);
        After(0.5);
        double speed = sent.Entities.Single(it => it.Id == thief.Id).Velocity.Z;
        return Row(told, remembered, speed, sent.Environment.Lights.Count, cell.Export().Triangles.Count, new GameObject().AddComponent<LimenWorld>().Url);
    }
}
