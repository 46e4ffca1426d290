// Unity's vectors, over those of .NET, and the components that a level is made of.
using System;
using System.Linq;
using N = System.Numerics;

namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;

        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);

        public static Vector3 zero => default;
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 up => new Vector3(0, 1, 0);
        public float magnitude => Net.Length();
        internal N.Vector3 Net => new N.Vector3(x, y, z);

        public float this[int index]
        {
            get => new[] { x, y, z }[index];
            set => this = new Vector3(index == 0 ? value : x, index == 1 ? value : y, index == 2 ? value : z);
        }

        public static Vector3 Scale(Vector3 a, Vector3 b) => Of(a.Net * b.Net);
        public static Vector3 operator +(Vector3 a, Vector3 b) => Of(a.Net + b.Net);
        public static Vector3 operator -(Vector3 a, Vector3 b) => Of(a.Net - b.Net);
        public static Vector3 operator -(Vector3 a) => Of(-a.Net);
        public static Vector3 operator *(Vector3 a, float d) => Of(a.Net * d);
        public static Vector3 operator /(Vector3 a, float d) => Of(a.Net / d);
        internal static Vector3 Of(N.Vector3 it) => new Vector3(it.X, it.Y, it.Z);
    }

    public struct Quaternion
    {
        const float Degree = (float)Math.PI / 180;

        internal N.Quaternion Net;

        public static Quaternion identity => Of(N.Quaternion.Identity);

        public static Quaternion Euler(float x, float y, float z) => Of(N.Quaternion.CreateFromYawPitchRoll(y * Degree, x * Degree, z * Degree));
        public static Quaternion Inverse(Quaternion rotation) => Of(N.Quaternion.Inverse(rotation.Net));
        public static Quaternion Slerp(Quaternion a, Quaternion b, float t) => Of(N.Quaternion.Slerp(a.Net, b.Net, t));
        public static Quaternion LookRotation(Vector3 forward, Vector3 upwards) =>
            Of(N.Quaternion.CreateFromRotationMatrix(N.Matrix4x4.CreateWorld(default, -forward.Net, upwards.Net)));
        public static Quaternion operator *(Quaternion a, Quaternion b) => Of(a.Net * b.Net);
        public static Vector3 operator *(Quaternion rotation, Vector3 point) => Vector3.Of(N.Vector3.Transform(point.Net, rotation.Net));
        static Quaternion Of(N.Quaternion it) => new Quaternion { Net = it };
    }

    // .NET multiplies row vectors, so its products are in the other order.
    public struct Matrix4x4
    {
        N.Matrix4x4 net;

        public static Matrix4x4 identity => Of(N.Matrix4x4.Identity);
        public Matrix4x4 inverse => N.Matrix4x4.Invert(net, out var inverted) ? Of(inverted) : default;

        public static Matrix4x4 TRS(Vector3 pos, Quaternion q, Vector3 s) =>
            Of(N.Matrix4x4.CreateScale(s.Net) * N.Matrix4x4.CreateFromQuaternion(q.Net) * N.Matrix4x4.CreateTranslation(pos.Net));
        public Vector3 MultiplyPoint3x4(Vector3 point) => Vector3.Of(N.Vector3.Transform(point.Net, net));
        public static Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b) => Of(b.net * a.net);
        static Matrix4x4 Of(N.Matrix4x4 it) => new Matrix4x4 { net = it };
    }

    public struct Color
    {
        public static Color blue => default;
        public static Color cyan => default;
        public static Color gray => default;
        public static Color green => default;
        public static Color magenta => default;
        public static Color red => default;
        public static Color yellow => default;
    }

    public struct LayerMask
    {
        public int value { get; set; }

        public static implicit operator LayerMask(int intVal) => new LayerMask { value = intVal };
    }

    public class Collider : Component
    {
        public bool enabled { get; set; } = true;
        public bool isTrigger { get; set; }
    }

    public class BoxCollider : Collider
    {
        public Vector3 center { get; set; }
        public Vector3 size { get; set; } = Vector3.one;
    }

    public class SphereCollider : Collider
    {
        public Vector3 center { get; set; }
        public float radius { get; set; } = 0.5f;
    }

    public class CapsuleCollider : Collider
    {
        public Vector3 center { get; set; }
        public float radius { get; set; } = 0.5f;
        public float height { get; set; } = 1;
        public int direction { get; set; } = 1;
    }

    public class MeshCollider : Collider { public Mesh sharedMesh { get; set; } }
    public class CharacterController : Collider { }
    public class Rigidbody : Component { }
    public class Material : Object { }
    public sealed class MeshFilter : Component { public Mesh sharedMesh { get; set; } }

    public class Renderer : Component
    {
        public bool enabled { get; set; } = true;
        public bool isPartOfStaticBatch { get; internal set; }
        public Material[] sharedMaterials { get; set; } = { null };
        public Matrix4x4 localToWorldMatrix => isPartOfStaticBatch ? Matrix4x4.identity : transform.localToWorldMatrix;
    }

    public class MeshRenderer : Renderer { public int subMeshStartIndex { get; internal set; } }
    public struct LOD { public Renderer[] renderers; }

    public class LODGroup : Component
    {
        LOD[] details;

        public LOD[] GetLODs() => details;
        public void SetLODs(LOD[] lods) => details = lods;
    }

    public enum MeshTopology { Triangles, Lines = 3 }

    public sealed class Mesh : Object
    {
        internal Vector3[] Points;
        internal int[][] SubMeshes;

        public bool isReadable { get; private set; } = true;
        public int subMeshCount => SubMeshes.Length;
        public Vector3[] vertices { get => Readable(Points); set => Points = value; }
        public int[] triangles { get => Readable(SubMeshes.SelectMany(it => it).ToArray()); set => SubMeshes = new[] { value }; }

        public void UploadMeshData(bool markNoLongerReadable) => isReadable = !markNoLongerReadable;

        T Readable<T>(T data) => isReadable ? data : throw new InvalidOperationException("the mesh is not readable");

        public struct MeshDataArray : IDisposable
        {
            internal Mesh Source;

            public MeshData this[int index] => new MeshData { Source = Source };

            public void Dispose() { }
        }

        public struct MeshData
        {
            internal Mesh Source;

            public int vertexCount => Source.Points.Length;
            public int subMeshCount => Source.subMeshCount;

            public Rendering.SubMeshDescriptor GetSubMesh(int index) => new Rendering.SubMeshDescriptor { indexCount = Source.SubMeshes[index].Length };
            public void GetVertices(Unity.Collections.NativeArray<Vector3> outVertices) => Source.Points.CopyTo(outVertices.Items, 0);
            public void GetIndices(Unity.Collections.NativeArray<int> outIndices, int submesh, bool applyBaseVertex = true) =>
                Source.SubMeshes[submesh].CopyTo(outIndices.Items, 0);
        }
    }

    public sealed class Terrain : Behaviour { public TerrainData terrainData { get; set; } }

    // Both grids are indexed by Z and then X, and true means no hole.
    public sealed class TerrainData : Object
    {
        float[,] heights;
        bool[,] holes;

        public int heightmapResolution => heights.GetLength(0);
        public Vector3 size { get; set; }

        public float[,] GetHeights(int xBase, int yBase, int width, int height) => heights;
        public bool[,] GetHoles(int xBase, int yBase, int width, int height) => holes;
        public void SetHeights(int xBase, int yBase, float[,] heights) => this.heights = heights;
        public void SetHoles(int xBase, int yBase, bool[,] holes) => this.holes = holes;
    }

    public enum LightType { Spot, Directional, Point }

    public sealed class Light : Behaviour
    {
        public LightType type { get; set; } = LightType.Point;
        public float intensity { get; set; } = 1;
        public float spotAngle { get; set; } = 30;
    }
}

namespace UnityEngine.Rendering
{
    public struct SubMeshDescriptor
    {
        public int indexCount { get; set; }
        public MeshTopology topology { get; set; }
    }
}

namespace Unity.Collections
{
    public enum Allocator { Persistent = 4 }

    public struct NativeArray<T> : IDisposable where T : struct
    {
        internal readonly T[] Items;

        public NativeArray(int length, Allocator allocator) => Items = new T[length];

        public T this[int index] => Items[index];

        public T[] ToArray() => Items.ToArray();
        public void Dispose() { }
    }
}
