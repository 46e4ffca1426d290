using System.Collections.Generic;
using System.Linq;
using Unity.Collections;
using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Limen
{
    /// <summary>Copies into each LimenCell the meshes that a running game cannot read. Unity runs it for each scene that it builds or plays.</summary>
    internal sealed class Baker : IProcessSceneWithReport
    {
        // Before static batching, whose order is 0.
        public int callbackOrder => -100;

        public void OnProcessScene(Scene scene, BuildReport report)
        {
            foreach (var cell in scene.GetRootGameObjects().SelectMany(it => it.GetComponentsInChildren<LimenCell>(true))) Bake(cell);
        }

        // A prefab that is spawned is in no scene that is built.
        [MenuItem("CONTEXT/LimenCell/Bake")]
        static void BakeByHand(MenuCommand command)
        {
            Undo.RecordObject(command.context, "Bake");
            Bake((LimenCell)command.context);
            PrefabUtility.RecordPrefabInstancePropertyModifications(command.context);
        }

        static void Bake(LimenCell cell)
        {
            var shared = new Dictionary<Mesh, BakedMesh>();
            var batched = new List<BakedMesh>();
            foreach (var part in cell.Parts(withInactive: true))
            {
                var mesh = BakedMesh.MeshOf(part);
                if (mesh == null) continue;
                if (BakedMesh.IsBatched(part))
                {
                    batched.Add(CutFromBatch(mesh, part));
                }
                else if (!mesh.isReadable || part is MeshFilter && part.gameObject.isStatic)
                {
                    if (!shared.ContainsKey(mesh)) shared[mesh] = Read(mesh, 0, mesh.subMeshCount);
                    shared[mesh].Owners.Add(part);
                }
            }
            cell.Baked = shared.Values.Concat(batched).ToList();
        }

        /// <summary>Some builds batch a scene as they import it, which is before any callback.</summary>
        static BakedMesh CutFromBatch(Mesh batch, Component filter)
        {
            filter.TryGetComponent(out MeshRenderer renderer);
            var baked = Read(batch, renderer.subMeshStartIndex, renderer.sharedMaterials.Length);
            var toLocal = filter.transform.worldToLocalMatrix * renderer.localToWorldMatrix;
            baked.Vertices = baked.Vertices.Select(it => toLocal.MultiplyPoint3x4(it)).ToArray();
            baked.Owners.Add(filter);
            return baked;
        }

        /// <summary>MeshUtility reads a mesh whose Read/Write is off, even in Play Mode. Only the vertices in use are kept.</summary>
        static BakedMesh Read(Mesh mesh, int firstSubMesh, int subMeshCount)
        {
            using var snapshot = MeshUtility.AcquireReadOnlyMeshData(mesh);
            var data = snapshot[0];
            var corners = new List<int>();
            foreach (int n in Enumerable.Range(firstSubMesh, subMeshCount).Where(it => it < data.subMeshCount))
            {
                if (data.GetSubMesh(n).topology != MeshTopology.Triangles) continue;
                using var indices = new NativeArray<int>(data.GetSubMesh(n).indexCount, Allocator.Persistent);
                data.GetIndices(indices, n);
                corners.AddRange(indices.ToArray());
            }
            using var vertices = new NativeArray<Vector3>(data.vertexCount, Allocator.Persistent);
            // An empty mesh has no positions to ask for.
            if (data.vertexCount > 0) data.GetVertices(vertices);
            int[] used = corners.Distinct().OrderBy(it => it).ToArray();
            return new BakedMesh
            {
                Vertices = used.Select(it => vertices[it]).ToArray(),
                Triangles = corners.Select(it => System.Array.BinarySearch(used, it)).ToArray(),
            };
        }
    }
}
