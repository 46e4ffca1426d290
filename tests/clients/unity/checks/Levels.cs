// Each check puts something 2 m wide at (10, 0, 5), and gives whether it blocks a line along Z through
// its middle, one just inside its right edge, and one just outside.
using System;
using System.Linq;
using System.Reflection;
using Limen;
using Limen.V1;
using UnityEditor.Build;
using UnityEngine;

sealed class Levels : Stage
{
    readonly LimenCell cell = Add<LimenCell>(10, 0, 5);

    /// <summary>A square that faces along Z, scaled to the width.</summary>
    public static MeshFilter AddMesh(Component parent, float width = 2, bool isReadable = true)
    {
        var corners = new[] { new Vector3(-0.5f, -0.5f, 0), new Vector3(0.5f, -0.5f, 0), new Vector3(0.5f, 0.5f, 0), new Vector3(-0.5f, 0.5f, 0) };
        var mesh = new Mesh { vertices = corners, triangles = new[] { 0, 1, 2, 0, 2, 3 } };
        mesh.UploadMeshData(!isReadable);
        var filter = Add<MeshFilter>(0, 0, 0, it => it.sharedMesh = mesh, parent);
        filter.gameObject.AddComponent<MeshRenderer>();
        filter.transform.localScale = Vector3.one * width;
        return filter;
    }

    static Type Baker => Assembly.Load("Limen.Editor").GetType("Limen.Baker");

    static void Bake() => ((IProcessSceneWithReport)Activator.CreateInstance(Baker)).OnProcessScene(default, null);

    object Blocked()
    {
        var request = new LineOfSightRequest { Frame = Frame.Unity, Scenes = { new PlacedScene { Scene = cell.Export() } } };
        foreach (double x in new[] { 10, 10.9, 11.1 })
        {
            request.Origins.AddRange(new[] { x, 0.01, 0 });
            request.Targets.AddRange(new[] { x, 0.01, 10 });
        }
        using var client = PerceptionClient.InProcess();
        return Await(client.LineOfSight(request)).Clear.Select(it => !it);
    }

    object Blocked<T>(Action<T> set, Vector3 scale, float yawDegrees = 0) where T : Component
    {
        var placed = Add(0, 0, 0, set, cell).transform;
        (placed.localScale, placed.localRotation) = (scale, Quaternion.Euler(0, yawDegrees, 0));
        return Blocked();
    }

    void AddStaticMeshes()
    {
        AddMesh(Add<LimenCell>(10, 0, 6), 9).gameObject.isStatic = true;
        AddMesh(cell).gameObject.isStatic = true;
    }

    LODGroup AddDetails()
    {
        var group = Add<LODGroup>(0, 0, 0, null, cell);
        group.SetLODs(new[] { 2, 4 }.Select(it => new LOD { renderers = AddMesh(group, it).GetComponents<Renderer>() }).ToArray());
        return group;
    }

    public object CheckMesh()
    {
        AddMesh(cell);
        return Blocked();
    }

    public object CheckMirroredBoxCollider()
    {
        cell.transform.localPosition = new Vector3(11, 0, 5);
        return Blocked<BoxCollider>(it => (it.center, it.size) = (new Vector3(0, 0, 2), new Vector3(1, 1, 4)), new Vector3(3, 1, -0.5f), 90);
    }

    public object CheckSphereCollider() => Blocked<SphereCollider>(null, new Vector3(1, 2, 1));

    public object CheckCapsuleCollider() => Blocked<CapsuleCollider>(it => (it.radius, it.height, it.direction) = (0.1f, 4, 2), new Vector3(3, 1, 0.5f), 90);

    public object CheckAColliderBeforeItsLargerMesh()
    {
        AddMesh(cell, 4).gameObject.AddComponent<BoxCollider>().size = Vector3.one / 2;
        return Blocked();
    }

    public object CheckBakedMeshCollider()
    {
        var filter = AddMesh(cell, isReadable: false);
        filter.gameObject.AddComponent<MeshCollider>().sharedMesh = filter.sharedMesh;
        Bake();
        return Blocked();
    }

    public object CheckBakedThenBatched()
    {
        AddStaticMeshes();
        Bake();
        Player.BatchStatically();
        return Blocked();
    }

    public object CheckBatchedThenBaked()
    {
        AddStaticMeshes();
        Player.BatchStatically();
        Bake();
        return Blocked();
    }

    public object CheckAPrefabBakedElsewhereAndWhileInactive()
    {
        cell.transform.localPosition = Vector3.zero;
        var part = AddMesh(cell, isReadable: false).gameObject;
        part.SetActive(false);
        Baker.GetMethod("BakeByHand", BindingFlags.NonPublic | BindingFlags.Static).Invoke(null, Row(new UnityEditor.MenuCommand { context = cell }));
        cell.transform.localPosition = new Vector3(10, 0, 5);
        part.SetActive(true);
        return Blocked();
    }

    public object CheckTheFinestDetail()
    {
        AddDetails();
        return Blocked();
    }

    public object CheckNothingOfDetailsThatHaveACollider()
    {
        Add<BoxCollider>(0, 5, 0, null, AddDetails());
        return Blocked();
    }

    public object CheckNothingHidden()
    {
        AddMesh(cell).gameObject.SetActive(false);
        AddMesh(cell).GetComponents<Renderer>()[0].enabled = false;
        Add<BoxCollider>(0, 0, 0, it => it.enabled = false, cell);
        Add<BoxCollider>(0, 0, 0, it => it.isTrigger = true, cell);
        Add<BoxCollider>(0, 0, 0, it => it.gameObject.layer = 31, cell);
        cell.Layers = int.MaxValue;
        return Blocked();
    }

    public object CheckNothingThatMovesOrIsAnotherCells()
    {
        AddMesh(Add<Rigidbody>(0, 0, 0, null, cell));
        AddMesh(Add<CharacterController>(0, 0, 0, null, cell));
        AddMesh(Add<LimenBox>(0, 0, 0, null, cell));
        AddMesh(Add<LimenPerceivable>(0, 0, 0, null, cell));
        AddMesh(Add<LimenCell>(0, 0, 0, null, cell));
        return Blocked();
    }

    public object CheckUnbaked()
    {
        // A frame may pass while the call is awaited, and the world would then export the cell too.
        World.enabled = false;
        AddMesh(cell, isReadable: false);
        return Row(Blocked(), TakeLog());
    }

    /// <summary>The ground under three points of a slope that rises along X, with a hole where Z is large.</summary>
    public object CheckTerrain()
    {
        var (heights, isSurface) = (new float[33, 33], new bool[32, 32]);
        for (int z = 0; z < 33; z++) for (int x = 0; x < 33; x++) heights[z, x] = x / 32f;
        for (int z = 0; z < 24; z++) for (int x = 0; x < 32; x++) isSurface[z, x] = true;
        var data = new TerrainData { size = new Vector3(8, 4, 16) };
        data.SetHeights(0, 0, heights);
        data.SetHoles(0, 0, isSurface);
        Add<Terrain>(0, 1, 0, it => it.terrainData = data, cell).transform.localRotation = Quaternion.Euler(0, 30, 0);
        var scene = cell.Export();
        var request = new GroundAtRequest { Frame = Frame.Unity, Scenes = { new PlacedScene { Scene = scene } }, Points = { 11, 9, 6, 17, 9, 16, 11, 9, 19 } };
        using var client = PerceptionClient.InProcess();
        return Row(Await(client.GroundAt(request)).Points.Where((_, n) => n % 3 == 1), scene.Triangles.Count / 3);
    }
}
