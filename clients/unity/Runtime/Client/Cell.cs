using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Limen.V1
{
    /// <summary>A part of the level, and the digest of its scene once that is loaded.</summary>
    internal sealed class Cell
    {
        readonly PlacedScene placed;
        volatile string digest;

        /// <summary>Moving a cell, or placing its scene again, loads nothing.</summary>
        public Cell(PlacedScene placed, IEnumerable<Cell> others)
        {
            this.placed = placed;
            digest = placed.Scene == null ? placed.Digest : DigestAmong(others);
        }

        public static async Task Load(Cell[] level, PerceptionClient client, Frame frame)
        {
            foreach (var cell in level)
            {
                cell.digest ??= cell.DigestAmong(level)
                    ?? (await client.LoadScene(new LoadSceneRequest { Frame = frame, Scene = cell.placed.Scene })).Digest;
            }
        }

        /// <summary>Fills in a request's scenes and makes its call, again if the engine has lost any.</summary>
        public static async Task<T> Call<T>(Cell[] level, List<PlacedScene> placements, Func<Task<T>> call)
        {
            placements.AddRange(level.Select(it => it.Placement()));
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
                    foreach (var (placed, scene) in placements.Zip(level, (placed, cell) => (placed, cell.placed.Scene)))
                    {
                        bool isWanted = placed.Scene == null && scene != null && refusal.Message.Contains(placed.Digest);
                        if (isWanted && supplied.Add(placed.Digest)) placed.Scene = scene;
                    }
                    if (supplied.Count == 0) throw;
                }
            }
        }

        string DigestAmong(IEnumerable<Cell> others) => others.FirstOrDefault(it => it.placed.Scene == placed.Scene && it.digest != null)?.digest;

        /// <summary>It holds the triangles only if there is no digest yet.</summary>
        PlacedScene Placement()
        {
            string known = digest;
            var scene = known == null ? placed.Scene : null;
            return new PlacedScene { Digest = known ?? "", Scene = scene, Position = placed.Position, Forward = placed.Forward, Up = placed.Up, Scale = placed.Scale };
        }
    }
}
