using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using UnityEngine;

[assembly: InternalsVisibleTo("Limen.Editor")]

namespace Limen
{
    /// <summary>The editor's copy of a mesh that a running game cannot read, in the local space of each of its owners.</summary>
    [Serializable]
    internal sealed class BakedMesh
    {
        /// <summary>MeshFilters and MeshColliders.</summary>
        public List<Component> Owners = new List<Component>();
        public Vector3[] Vertices;
        public int[] Triangles;

        public static Mesh MeshOf(Component part) => part is MeshFilter filter ? filter.sharedMesh : (part as MeshCollider)?.sharedMesh;

        /// <summary>Static batching replaces a filter's mesh by one that holds its neighbours too.</summary>
        public static bool IsBatched(Component part) => part is MeshFilter && part.TryGetComponent(out MeshRenderer renderer) && renderer.isPartOfStaticBatch;
    }
}
