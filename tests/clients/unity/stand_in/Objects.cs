// A stand-in for as much of Unity as the package uses, with the signatures of Unity's C# reference.
// What lies outside namespaces of Unity's, or starts with a capital where Unity has none, is the tests' own.
using System;
using System.Collections.Generic;
using System.Linq;

namespace UnityEngine
{
    public class Object
    {
        internal bool IsDestroyed;

        public virtual string name { get; set; }

        public static bool operator ==(Object a, Object b) => ReferenceEquals(a?.IsDestroyed == false ? a : null, b?.IsDestroyed == false ? b : null);
        public static bool operator !=(Object a, Object b) => !(a == b);
        public override bool Equals(object other) => ReferenceEquals(this, other);
        public override int GetHashCode() => base.GetHashCode();

        public static void DestroyImmediate(Object target) => Player.Destroy((GameObject)target);
        public static void DontDestroyOnLoad(Object target) => ((GameObject)target).Outlasts = true;
#if UNITY_2023_1_OR_NEWER
        public static T[] FindObjectsByType<T>(FindObjectsInactive inactive, FindObjectsSortMode order) where T : Object => Player.All<T>().ToArray();
#else
        public static T[] FindObjectsOfType<T>(bool includeInactive) where T : Object => Player.All<T>().ToArray();
#endif
    }

    public enum FindObjectsInactive { Exclude, Include }
    public enum FindObjectsSortMode { None }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> Components = new List<Component>();
        internal bool Outlasts;

        public GameObject()
        {
            Player.Objects.Add(this);
            transform = AddComponent<Transform>();
        }

        public Transform transform { get; }
        public int layer { get; set; }
        public bool isStatic { get; set; }
        public bool activeSelf { get; private set; } = true;
        public bool activeInHierarchy => activeSelf && (transform?.parent == null || transform.parent.gameObject.activeInHierarchy);

        public void SetActive(bool value)
        {
            activeSelf = value;
            Player.Notify();
        }

        public T AddComponent<T>() where T : Component
        {
            var component = Activator.CreateInstance<T>();
            component.Owner = this;
            Components.Add(component);
            Player.Notify();
            return component;
        }

        public T[] GetComponentsInChildren<T>(bool includeInactive) => Player.Objects
            .Where(it => it.transform.IsChildOf(transform) && (includeInactive || it.activeInHierarchy))
            .SelectMany(it => it.Components.OfType<T>()).ToArray();
    }

    public class Component : Object
    {
        internal GameObject Owner;

        public GameObject gameObject => IsDestroyed ? throw new InvalidOperationException("the object has been destroyed") : Owner;
        public Transform transform => gameObject.transform;
        public override string name => gameObject.name;

        public T[] GetComponents<T>() => gameObject.Components.OfType<T>().ToArray();
        public T[] GetComponentsInChildren<T>() => GetComponentsInChildren<T>(false);
        public T[] GetComponentsInChildren<T>(bool includeInactive) => gameObject.GetComponentsInChildren<T>(includeInactive);
        public bool TryGetComponent<T>(out T component) => (component = GetComponents<T>().FirstOrDefault()) != null;
    }

    public class Behaviour : Component
    {
        bool isEnabled = true;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                isEnabled = value;
                Player.Notify();
            }
        }

        public bool isActiveAndEnabled => enabled && gameObject.activeInHierarchy;
    }

    public class MonoBehaviour : Behaviour { internal bool IsAwake, IsRunning; }

    public class Transform : Component
    {
        public Transform parent { get; set; }
        public Vector3 localPosition { get; set; }
        public Quaternion localRotation { get; set; } = Quaternion.identity;
        public Vector3 localScale { get; set; } = Vector3.one;

        public Vector3 position => localToWorldMatrix.MultiplyPoint3x4(Vector3.zero);
        public Vector3 forward => rotation * new Vector3(0, 0, 1);
        public Vector3 up => rotation * Vector3.up;
        public Vector3 lossyScale => Vector3.Scale(parent?.lossyScale ?? Vector3.one, localScale);
        public Matrix4x4 localToWorldMatrix => (parent?.localToWorldMatrix ?? Matrix4x4.identity) * Matrix4x4.TRS(localPosition, localRotation, localScale);
        public Matrix4x4 worldToLocalMatrix => localToWorldMatrix.inverse;

        public Quaternion rotation
        {
            get => (parent?.rotation ?? Quaternion.identity) * localRotation;
            set => localRotation = Quaternion.Inverse(parent?.rotation ?? Quaternion.identity) * value;
        }

        public bool IsChildOf(Transform other) => this == other || parent?.IsChildOf(other) == true;
    }

    public static class Time { public static float deltaTime { get; internal set; } }

    public static class Application
    {
        public static bool isEditor => true;
        public static string persistentDataPath => Environment.GetEnvironmentVariable("HOME");
    }

    public class Debug
    {
        public static void LogWarning(object message, Object context) => Player.Log.Add($"warning: {message}");
        public static void LogError(object message, Object context) => Player.Log.Add($"error: {message}");
        public static void LogException(Exception exception, Object context) => Player.Log.Add($"exception: {exception.Message}");
    }

    public sealed class Gizmos
    {
        public static Color color { get; set; }
        public static Matrix4x4 matrix { get; set; } = Matrix4x4.identity;

        public static void DrawLine(Vector3 from, Vector3 to) => Add("line", to);
        public static void DrawWireSphere(Vector3 center, float radius) => Add("sphere", center);
        public static void DrawWireCube(Vector3 center, Vector3 size) => Add("box", center + size / 2);
        public static void DrawCube(Vector3 center, Vector3 size) => Add("bar", size);

        static void Add(string shape, Vector3 point) => Player.Drawn.Add((shape, matrix.MultiplyPoint3x4(point)));
    }

    public sealed class SerializeField : Attribute { }
    public sealed class HideInInspector : Attribute { }
    public sealed class DisallowMultipleComponent : Attribute { }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public class HeaderAttribute : Attribute { public HeaderAttribute(string header) { } }

    public class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) => this.order = order;

        public int order { get; }
    }
}
