using System;
using System.Collections.Generic;

namespace Limen.V1
{
    /// <summary>An inspector leaves a new row's id at 0, or copies it from the row before. Limen refuses both.</summary>
    internal static class RowIds
    {
        const long FirstSpare = 1L << 41;

        /// <summary>Replaces each row whose id is taken by a copy that has a spare one.</summary>
        public static void MakeUnique(EnvironmentSpec environment)
        {
            MakeUnique(environment.Boxes, it => (it.World, it.Id, 0), (it, id) => it.Id = id);
            MakeUnique(environment.Volumes, it => (it.World, it.Id, 0), (it, id) => it.Id = id);
            MakeUnique(environment.Lights, it => (it.World, it.Id, it.Duration > 0 ? it.Start : 0), (it, id) => it.Id = id);
        }

        static void MakeUnique<T>(List<T> rows, Func<T, (long, long, double)> key, Action<T, long> setId) where T : class, IMessage, new()
        {
            var taken = new HashSet<(long, long, double)>();
            for (int n = 0; n < rows?.Count; n++)
            {
                if (rows[n] == null || taken.Add(key(rows[n]))) continue;
                rows[n] = WireReader.Copy(rows[n]);
                setId(rows[n], FirstSpare + n);
            }
        }
    }
}
