using System;
using System.Collections.Generic;
using System.Linq;
using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>The colliders, terrain and meshes at and under this object block sight and sound while it is enabled. They must not move.</summary>
    [DisallowMultipleComponent]
    public sealed class LimenCell : MonoBehaviour
    {
        [Tooltip("Such as concrete, brick, wood or glass. A LimenCell further down has its own.")]
        public string Material = "concrete";
        [Tooltip("Objects on other layers block nothing. Use it to leave out invisible walls.")]
        public LayerMask Layers = ~0;
        [Tooltip("A terrain's heights are thinned out to at most this many metres apart.")]
        public float TerrainSpacing = 1;

        /// <summary>By a key that is new each time a cell is enabled, so that it is then exported again.</summary>
        internal static readonly Dictionary<string, LimenCell> Enabled = new Dictionary<string, LimenCell>();
        static long lastKey;

        [SerializeField, HideInInspector] internal List<BakedMesh> Baked = new List<BakedMesh>();
        [NonSerialized] string key;
        [NonSerialized] SceneSource drawn;
        [NonSerialized] DateTime redrawAt;

        /// <summary>The cell's triangles, where they stand now.</summary>
        public SceneSource Export() => Export(part => Debug.LogError(
            $"Limen: the mesh of {part.name} cannot be read, and blocks nothing. Choose Bake in the menu of its LimenCell, or turn on Read/Write", part));

        /// <summary>The colliders, terrains and mesh filters that stand for the cell.</summary>
        internal IEnumerable<Component> Parts(bool withInactive)
        {
            // The meshes of a group with a collider, and its coarser meshes, would be second walls.
            var passedOver = new HashSet<Renderer>();
            foreach (var group in GetComponentsInChildren<LODGroup>(withInactive))
            {
                var details = group.GetLODs().Select(it => it.renderers.Where(renderer => renderer != null)).ToArray();
                bool hasCollider = group.GetComponentsInChildren<Collider>().Any(IsSolid);
                passedOver.UnionWith(details.SelectMany(it => it).Except(details.Take(hasCollider ? 0 : 1).SelectMany(it => it)));
            }
            bool IsDrawn(MeshFilter filter) => filter.TryGetComponent(out MeshRenderer renderer) && renderer.enabled && !passedOver.Contains(renderer);
            return GetComponentsInChildren<Collider>(withInactive).Where(IsSolid)
                .Concat<Component>(GetComponentsInChildren<Terrain>(withInactive).Where(it => it.enabled && it.terrainData != null))
                .Concat(GetComponentsInChildren<MeshFilter>(withInactive).Where(it => IsDrawn(it) && !it.GetComponents<Collider>().Any(IsSolid)))
                .Where(it => (Layers.value >> it.gameObject.layer & 1) != 0 && IsOwn(it.transform));
        }

        static bool IsSolid(Collider collider) =>
            collider.enabled && !collider.isTrigger && collider is BoxCollider or SphereCollider or CapsuleCollider or MeshCollider;

        /// <summary>It is not, if it moves or is another cell's.</summary>
        bool IsOwn(Transform part)
        {
            for (; part != transform; part = part.parent)
            {
                bool isBody = part.TryGetComponent(out LimenPerceivable body) && !body.Settings.InScene;
                bool moves = part.TryGetComponent(out Rigidbody _) || part.TryGetComponent(out CharacterController _) || part.TryGetComponent(out LimenBox _);
                if (isBody || moves || part.TryGetComponent(out LimenCell _)) return false;
            }
            return true;
        }

        SceneSource Export(Action<Component> onUnreadable)
        {
            var triangles = new Triangles(Material);
            var baked = new Dictionary<Component, BakedMesh>();
            foreach (var mesh in Baked) foreach (var owner in mesh.Owners.Where(it => it != null)) baked[owner] = mesh;
            foreach (var part in Parts(withInactive: false))
            {
                var mesh = BakedMesh.MeshOf(part);
                var placement = part.transform.localToWorldMatrix;
                if (part is Terrain terrain) triangles.AddTerrain(terrain, TerrainSpacing);
                else if (part is Collider primitive and not MeshCollider) triangles.AddPrimitive(primitive);
                else if (mesh == null) continue;
                else if (mesh.isReadable && !BakedMesh.IsBatched(part)) triangles.Add(mesh.vertices, mesh.triangles, placement);
                else if (baked.TryGetValue(part, out var copy)) triangles.Add(copy.Vertices, copy.Triangles, placement);
                else onUnreadable(part);
            }
            return triangles.Scene;
        }

        void OnEnable() => Enabled.Add(key = $"LimenCell {++lastKey:d10}", this);

        void OnDisable() => Enabled.Remove(key ?? "");

        // An export at each repaint would stall the editor.
        void OnDrawGizmosSelected()
        {
            if (DateTime.UtcNow >= redrawAt) (drawn, redrawAt) = (Export(_ => { }), DateTime.UtcNow.AddSeconds(2));
            LimenGizmos.DrawScene(drawn);
        }
    }
}
