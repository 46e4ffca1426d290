// Plays the story of story.py with the components.
using System;
using Limen;
using Limen.V1;
using UnityEngine;

sealed class Story : Stage
{
    public object CheckStory()
    {
        AddWall();
        World.Environment.Illuminance = 0.002;
        Add<Light>(4, 3, 8);
        var thief = AddThief();
        var voice = new SoundSpec { Spectrum = new SpectrumSpec { Preset = "shout" }, Duration = 0.25, Directivity = { 60 } };
        var shout = Add<LimenSound>(0, 1.5f, 0, it => (it.Id, it.Settings) = (3, voice), thief);
        shout.transform.rotation = Quaternion.Euler(0, -90, 0);
        for (int tick = 1; tick <= 88; tick++)
        {
            float time = tick * TickSeconds;
            thief.transform.localPosition = new Vector3(Math.Clamp(Math.Min(2 * (time - 1), 4 * (4.5f - time)), 0, 4), 0, 10);
            if (tick == 9) shout.Play();
            After(TickSeconds);
        }
        return null;
    }

    protected override void OnPerceived(PerceptionEvent it) =>
        Console.WriteLine($"event {it.Kind} {it.Subject} {it.Time} {it.Position.X} {it.Position.Y} {it.Position.Z}");
}
