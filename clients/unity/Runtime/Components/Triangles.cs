using System;
using System.Collections.Generic;
using System.Linq;
using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>Builds a SceneSource in world space, from meshes, primitive colliders and terrain.</summary>
    internal sealed class Triangles
    {
        const int Segments = 16, RingsInCap = 4;

        // Bit 0 of a corner's index is its side along X, bit 1 along Y, and bit 2 along Z.
        static readonly int[] BoxTriangles =
        {
            0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5,
        };

        public Triangles(string material) => Scene = new SceneSource { Material = new MaterialSpec { Name = material } };

        public SceneSource Scene { get; }

        public static Vector3 Abs(Vector3 it) => new Vector3(Math.Abs(it.x), Math.Abs(it.y), Math.Abs(it.z));

        public void Add(IEnumerable<Vector3> vertices, IEnumerable<int> indices, Matrix4x4 placement)
        {
            uint first = (uint)(Scene.Vertices.Count / 3);
            foreach (var vertex in vertices)
            {
                var point = placement.MultiplyPoint3x4(vertex);
                for (int axis = 0; axis < 3; axis++) Scene.Vertices.Add(point[axis]);
            }
            foreach (int index in indices) Scene.Triangles.Add(first + (uint)index);
        }

        /// <summary>As in Unity's physics, a round collider stays round however it is scaled.</summary>
        public void AddPrimitive(Collider collider)
        {
            var at = collider.transform;
            var scale = Abs(at.lossyScale);
            Matrix4x4 Placed(Vector3 center, Vector3 size) => Matrix4x4.TRS(at.localToWorldMatrix.MultiplyPoint3x4(center), at.rotation, size);
            if (collider is BoxCollider box)
            {
                var corners = Enumerable.Range(0, 8).Select(n => new Vector3((n & 1) - 0.5f, (n >> 1 & 1) - 0.5f, (n >> 2) - 0.5f));
                Add(corners, BoxTriangles, Placed(box.center, Vector3.Scale(box.size, scale)));
            }
            else if (collider is SphereCollider sphere)
            {
                AddCapsule(sphere.radius * Math.Max(scale.x, Math.Max(scale.y, scale.z)), 0, 1, Placed(sphere.center, Vector3.one));
            }
            else if (collider is CapsuleCollider capsule)
            {
                int axis = capsule.direction;
                float radius = capsule.radius * Math.Max(scale[(axis + 1) % 3], scale[(axis + 2) % 3]);
                AddCapsule(radius, Math.Max(capsule.height * scale[axis] / 2 - radius, 0), axis, Placed(capsule.center, Vector3.one));
            }
        }

        /// <summary>A terrain is neither turned nor scaled by its transform. Its trees are left out, and its holes are open.</summary>
        public void AddTerrain(Terrain terrain, float spacingMetres)
        {
            var data = terrain.terrainData;
            int cells = data.heightmapResolution - 1, stride = 1;
            // A terrain has a power of two of cells along each side.
            while (2 * stride <= cells && 2 * stride * Math.Max(data.size.x, data.size.z) / cells <= spacingMetres) stride *= 2;
            float[,] heights = data.GetHeights(0, 0, cells + 1, cells + 1);
            bool[,] isSurface = data.GetHoles(0, 0, cells, cells);
            int side = cells / stride + 1;
            var vertices = Enumerable.Range(0, side * side).Select(n => (x: n % side * stride, z: n / side * stride))
                .Select(it => new Vector3((float)it.x / cells, heights[it.z, it.x], (float)it.z / cells));
            var indices = Grid(side, side, (z, x) => isSurface[z * stride + stride / 2, x * stride + stride / 2]);
            Add(vertices, indices, Matrix4x4.TRS(terrain.transform.position, Quaternion.identity, data.size));
        }

        /// <summary>The centres of its two caps lie at plus and minus halfLength along the axis.</summary>
        void AddCapsule(float radius, float halfLength, int axis, Matrix4x4 placement)
        {
            var vertices = new List<Vector3>();
            for (int ring = -RingsInCap; ring <= RingsInCap + 1; ring++)
            {
                double latitude = (ring > 0 ? ring - 1 : ring) * Math.PI / 2 / RingsInCap;
                for (int segment = 0; segment <= Segments; segment++)
                {
                    double longitude = segment % Segments * 2 * Math.PI / Segments;
                    var vertex = Vector3.zero;
                    vertex[axis] = (float)(radius * Math.Sin(latitude)) + (ring > 0 ? halfLength : -halfLength);
                    vertex[(axis + 1) % 3] = (float)(radius * Math.Cos(latitude) * Math.Cos(longitude));
                    vertex[(axis + 2) % 3] = (float)(radius * Math.Cos(latitude) * Math.Sin(longitude));
                    vertices.Add(vertex);
                }
            }
            Add(vertices, Grid(2 * RingsInCap + 2, Segments + 1, (row, _) => halfLength > 0 || row != RingsInCap), placement);
        }

        /// <summary>Two triangles for each square that is there, between vertices that are listed row after row.</summary>
        static IEnumerable<int> Grid(int rows, int columns, Func<int, int, bool> isThere)
        {
            int[] square = { 0, columns, columns + 1, 0, columns + 1, 1 };
            for (int row = 0; row < rows - 1; row++)
            {
                for (int column = 0; column < columns - 1; column++)
                {
                    if (!isThere(row, column)) continue;
                    foreach (int offset in square) yield return row * columns + column + offset;
                }
            }
        }
    }
}
