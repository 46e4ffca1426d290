// Plays the story that test_engines.py describes. With "echo", decodes and encodes messages instead.
using System;
using System.Diagnostics;
using System.Net.Http;
using System.Reflection;
using System.Threading;
using Limen.V1;

static class Outage
{
    static void Main(string[] arguments)
    {
        if (arguments[0] == "echo") Echo();
        else Play(arguments[0]);
    }

    static void Echo()
    {
        while (Console.ReadLine()?.Split(' ') is string[] words)
        {
            var read = typeof(WireReader).GetMethod("Read", BindingFlags.Static | BindingFlags.Public);
            var bytes = new ArraySegment<byte>(Convert.FromHexString(words[1]));
            var message = read.MakeGenericMethod(Type.GetType($"Limen.V1.{words[0]}")).Invoke(null, new object[] { bytes });
            Console.WriteLine(Convert.ToHexString(WireWriter.Frame((IMessage)message).AsSpan(WireWriter.FrameHeaderBytes)));
        }
    }

    static PlacedScene Wall(double height, double ahead) => new PlacedScene
    {
        Position = new Xyz(0, 0, ahead),
        Scene = new SceneSource
        {
            Vertices = { -2, 0, 0, 2, 0, 0, 2, height, 0, -2, height, 0 },
            Triangles = { 0, 1, 2, 0, 2, 3 },
        },
    };

    static void Play(string address)
    {
        var transport = HttpTransport.Over(new HttpClient(new HttpClientHandler { UseProxy = false }));
        var loop = new PerceptionLoop(new PerceptionClient(address, transport, Environment.GetEnvironmentVariable("LIMEN_TOKEN")));
        var clock = Stopwatch.StartNew();
        var (answers, framesUnanswered, right, hasFailed, isOver) = (0, 0, 0.0, false, false);
        loop.SetCell("yard", Wall(3, 8));
        loop.Failed += failure =>
        {
            Console.WriteLine($"failed {failure.Message}");
            (hasFailed, isOver) = (true, !failure.IsTransient);
        };
        loop.Answered += reply =>
        {
            framesUnanswered = 0;
            if (++answers == 1) loop.Prepare(Wall(4, -50)).ContinueWith(it => Console.WriteLine($"prepared {it.Result.TileCount}"));
            if (answers == 30)
            {
                Console.WriteLine("steps out");
                loop.SetCell("street", Wall(4, -50));
                right = 6;
                var spectrum = new SpectrumSpec { Preset = "shout" };
                loop.Play(new SoundSpec { Id = 3, Position = new Xyz(6, 1.6, 10), Spectrum = spectrum, Start = clock.Elapsed.TotalSeconds, Duration = 0.3 });
            }
            if (hasFailed) right = 0;
            foreach (var it in reply.Events)
            {
                Console.WriteLine($"{it.Kind.ToString().ToLowerInvariant()} {it.Subject}");
                isOver |= it.Kind == EventKind.Lost;
            }
        };
        while (!isOver)
        {
            loop.Update(clock.Elapsed.TotalSeconds, () => new PerceiveRequest
            {
                Agents = { new AgentSpec { Id = 1, Position = new Xyz(0, 1.65, 0) } },
                Entities = { new EntitySpec { Id = 2, Position = new Xyz(right, 0, 10) } },
                Predictable = true,
            });
            if (++framesUnanswered % 30 == 0) Console.WriteLine("still running");
            Thread.Sleep(16);
        }
    }
}
