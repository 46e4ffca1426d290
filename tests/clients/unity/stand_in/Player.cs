// Drives the stand-in as Unity's manual says that Unity drives scripts.
using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using UnityEngine;

public sealed class Player : SynchronizationContext
{
    const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic;

    public static readonly List<string> Log = new List<string>();
    public static readonly List<(string Shape, Vector3 Point)> Drawn = new List<(string, Vector3)>();
    internal static readonly List<GameObject> Objects = new List<GameObject>();
    static readonly ConcurrentQueue<Action> Posted = new ConcurrentQueue<Action>();
    static Thread main;

    public static void Start()
    {
        main = Thread.CurrentThread;
        SetSynchronizationContext(new Player());
    }

    public override void Post(SendOrPostCallback callback, object state) => Posted.Enqueue(() => callback(state));

    public static void Frame(float seconds)
    {
        Time.deltaTime = seconds;
        for (int n = Posted.Count; n > 0 && Posted.TryDequeue(out var work); n--) work();
        SendToAll("LateUpdate");
    }

    public static void SendToAll(string message)
    {
        foreach (var script in Scripts()) if (script.IsRunning) Send(script, message);
    }

    public static void Send(MonoBehaviour script, string message) => Ancestry(script.GetType())
        .Select(it => it.GetMethod(message, Declared | BindingFlags.Instance)).FirstOrDefault(it => it != null)?.Invoke(script, null);

    /// <summary>Destroys the objects of the scene, or with `all` also those that outlast it.</summary>
    public static void Unload(bool all)
    {
        foreach (var root in Objects.Where(it => it.transform.parent == null && (all || !it.Outlasts)).ToArray()) Destroy(root);
    }

    /// <summary>Fields that can be serialised are kept, private ones too. All else starts again, and Awake is not called.</summary>
    public static void Recompile(Assembly scripts)
    {
        var running = Scripts().Where(it => it.IsRunning).ToArray();
        foreach (var script in running) Send(script, "OnDisable");
        foreach (var script in Scripts())
        {
            object fresh = Activator.CreateInstance(script.GetType());
            foreach (var field in Ancestry(script.GetType()).SelectMany(it => it.GetFields(Declared | BindingFlags.Instance)))
            {
                field.SetValue(script, IsKept(field) ? WithoutNulls(field.FieldType, field.GetValue(script)) : field.GetValue(fresh));
            }
        }
        var types = scripts.GetTypes().Where(it => it.IsSubclassOf(typeof(MonoBehaviour)) && !it.IsGenericType).SelectMany(Ancestry);
        foreach (var field in types.SelectMany(it => it.GetFields(Declared | BindingFlags.Static)).Where(it => !it.IsLiteral))
        {
            if (field.IsInitOnly) field.FieldType.GetMethod("Clear").Invoke(field.GetValue(null), null);
            else field.SetValue(null, null);
        }
        foreach (var script in running) Send(script, "OnEnable");
    }

    /// <summary>Joins the meshes of static objects into one, in world space, which cannot be read.</summary>
    public static void BatchStatically()
    {
        var (batch, points, subMeshes) = (new Mesh(), new List<Vector3>(), new List<int[]>());
        foreach (var filter in All<MeshFilter>().Where(it => it.gameObject.isStatic))
        {
            filter.TryGetComponent(out MeshRenderer renderer);
            (renderer.subMeshStartIndex, renderer.isPartOfStaticBatch) = (subMeshes.Count, true);
            subMeshes.AddRange(filter.sharedMesh.SubMeshes.Select(it => it.Select(n => n + points.Count).ToArray()));
            points.AddRange(filter.sharedMesh.Points.Select(filter.transform.localToWorldMatrix.MultiplyPoint3x4));
            filter.sharedMesh = batch;
        }
        (batch.Points, batch.SubMeshes) = (points.ToArray(), subMeshes.ToArray());
        batch.UploadMeshData(true);
    }

    internal static IEnumerable<T> All<T>() => Objects.SelectMany(it => it.Components.OfType<T>());

    internal static void RequireMainThread()
    {
        if (Thread.CurrentThread != main) throw new InvalidOperationException("this can only be called from the main thread");
    }

    /// <summary>Calls Awake, OnEnable and OnDisable wherever they are due.</summary>
    internal static void Notify()
    {
        foreach (var script in Scripts())
        {
            if (!script.IsAwake && script.gameObject.activeInHierarchy)
            {
                script.IsAwake = true;
                Send(script, "Awake");
            }
            if (script.IsRunning != script.isActiveAndEnabled) Send(script, (script.IsRunning ^= true) ? "OnEnable" : "OnDisable");
        }
    }

    internal static void Destroy(GameObject root)
    {
        root.SetActive(false);
        foreach (var script in root.GetComponentsInChildren<MonoBehaviour>(true).Where(it => it.IsAwake)) Send(script, "OnDestroy");
        foreach (var gone in root.GetComponentsInChildren<Transform>(true).Select(it => it.gameObject).ToArray())
        {
            Objects.Remove(gone);
            gone.Components.ForEach(it => it.IsDestroyed = true);
            gone.IsDestroyed = true;
        }
    }

    static MonoBehaviour[] Scripts() => All<MonoBehaviour>().OrderBy(it => it.GetType().GetCustomAttribute<DefaultExecutionOrder>()?.order ?? 0).ToArray();

    static IEnumerable<Type> Ancestry(Type type) => type == typeof(MonoBehaviour) ? Type.EmptyTypes : Ancestry(type.BaseType).Prepend(type);

    static Type Element(Type type) =>
        type.IsArray ? type.GetElementType() : type.IsGenericType && type.GetGenericTypeDefinition() == typeof(List<>) ? type.GenericTypeArguments[0] : type;

    static bool IsKept(FieldInfo field)
    {
        var type = Element(field.FieldType);
        bool isOwn = type.IsSerializable && type.Namespace.StartsWith("Limen") && !typeof(Delegate).IsAssignableFrom(type);
        return !field.IsInitOnly && !field.IsNotSerialized && (type.IsPrimitive || type == typeof(string) || type.Namespace == "UnityEngine" || isOwn);
    }

    /// <summary>Unity's serialiser has no null, but for references to its objects.</summary>
    static object WithoutNulls(Type type, object value)
    {
        if (type.IsValueType || typeof(UnityEngine.Object).IsAssignableFrom(type)) return value;
        if (type == typeof(string)) return value ?? "";
        value ??= type.IsArray ? Array.CreateInstance(type.GetElementType(), 0) : Activator.CreateInstance(type);
        if (value is IList list) foreach (object item in list) WithoutNulls(Element(type), item);
        else foreach (var field in type.GetFields()) field.SetValue(value, WithoutNulls(field.FieldType, field.GetValue(value)));
        return value;
    }
}
