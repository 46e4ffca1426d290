using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Limen.V1
{
    /// <summary>An engine or a session of the C library. It is freed once it is disposed of and its calls have ended.</summary>
    internal sealed class Native : SafeHandle
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        // On Windows, limen.dll would also name this assembly.
        const string Library = "liblimen";
#endif
        const int Protobuf = 0;

        [StructLayout(LayoutKind.Sequential)]
        struct Bytes
        {
            public IntPtr Data;
            public UIntPtr Size;
        }

        readonly bool isSession;

        Native(IntPtr made, bool isSession) : base(IntPtr.Zero, true)
        {
            SetHandle(made);
            this.isSession = isSession;
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        public static Native Engine(int threads, string cacheFolder)
        {
            try
            {
                Take(limen_engine_new(Terminated($"{{\"threads\":{threads},\"cache_dir\":{Json(cacheFolder)}}}"), out var engine, out var error), error);
                return new Native(engine, false);
            }
            catch (DllNotFoundException cause)
            {
                throw new LimenException(StatusCode.Unimplemented, "liblimen is not among the plug-ins for this platform: add it, or give a server's URL", cause);
            }
        }

        public Native Session(string recordPath)
        {
            try
            {
                if (!string.IsNullOrEmpty(recordPath)) Directory.CreateDirectory(Path.GetDirectoryName(Path.GetFullPath(recordPath)));
            }
            catch (Exception cause) when (cause is IOException or UnauthorizedAccessException or ArgumentException)
            {
                throw new LimenException(StatusCode.InvalidArgument, $"cannot record to {recordPath}: {cause.Message}", cause);
            }
            Take(limen_session_new(this, Terminated($"{{\"record\":{Json(recordPath)}}}"), out var session, out var error), error);
            return new Native(session, true);
        }

        /// <summary>It waits for the answer. The method is named as in the service, such as LoadScene.</summary>
        public T Call<T>(string method, IMessage request) where T : IMessage, new()
        {
            byte[] name = Terminated(string.Concat(method.Select(it => char.IsUpper(it) ? $"_{char.ToLowerInvariant(it)}" : $"{it}")).Substring(1));
            byte[] body = WireWriter.Encode(request);
            var size = (UIntPtr)body.Length;
            int status = isSession
                ? limen_session_call(this, name, Protobuf, body, size, out var reply)
                : limen_engine_call(this, name, Protobuf, body, size, out reply);
            return WireReader.Read<T>(Take(status, reply));
        }

        protected override bool ReleaseHandle()
        {
            if (isSession) limen_session_free(handle);
            else limen_engine_free(handle);
            return true;
        }

        static byte[] Take(int status, Bytes given)
        {
            var copy = new byte[(int)given.Size];
            if (copy.Length > 0) Marshal.Copy(given.Data, copy, 0, copy.Length);
            limen_bytes_free(ref given);
            return status == 0 ? copy : throw new LimenException((StatusCode)status, Encoding.UTF8.GetString(copy));
        }

        static byte[] Terminated(string text) => Encoding.UTF8.GetBytes(text + '\0');

        static string Json(string text) => string.IsNullOrEmpty(text)
            ? "null"
            : $"\"{string.Concat(text.Select(it => it < ' ' || it == '"' || it == '\\' ? $"\\u{(int)it:x4}" : $"{it}"))}\"";

        [DllImport(Library)] static extern int limen_engine_new(byte[] options, out IntPtr engine, out Bytes error);
        [DllImport(Library)] static extern int limen_engine_call(Native engine, byte[] name, int encoding, byte[] request, UIntPtr size, out Bytes reply);
        [DllImport(Library)] static extern void limen_engine_free(IntPtr engine);
        [DllImport(Library)] static extern int limen_session_new(Native engine, byte[] options, out IntPtr session, out Bytes error);
        [DllImport(Library)] static extern int limen_session_call(Native session, byte[] name, int encoding, byte[] request, UIntPtr size, out Bytes reply);
        [DllImport(Library)] static extern void limen_session_free(IntPtr session);
        [DllImport(Library)] static extern void limen_bytes_free(ref Bytes bytes);
    }
}
