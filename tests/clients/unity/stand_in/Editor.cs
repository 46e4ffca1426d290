// What the package uses of Unity's editor.
using System;
using System.Linq;
using UnityEngine;

namespace UnityEngine.SceneManagement
{
    public struct Scene { public GameObject[] GetRootGameObjects() => Player.Objects.Where(it => it.transform.parent == null).ToArray(); }
}

namespace UnityEditor
{
    public sealed class MenuItem : Attribute { public MenuItem(string itemName) { } }
    public sealed class MenuCommand { public UnityEngine.Object context; }
    public class Undo { public static void RecordObject(UnityEngine.Object objectToUndo, string name) { } }
    public sealed class PrefabUtility { public static void RecordPrefabInstancePropertyModifications(UnityEngine.Object targetObject) { } }
    public class MeshUtility { public static Mesh.MeshDataArray AcquireReadOnlyMeshData(Mesh mesh) => new Mesh.MeshDataArray { Source = mesh }; }
}

namespace UnityEditor.Build.Reporting
{
    public sealed class BuildReport : UnityEngine.Object { }
}

namespace UnityEditor.Build
{
    public interface IOrderedCallback { int callbackOrder { get; } }
    public interface IProcessSceneWithReport : IOrderedCallback { void OnProcessScene(UnityEngine.SceneManagement.Scene scene, Reporting.BuildReport report); }
}
