using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading.Tasks;

namespace Limen.V1
{
    /// <summary>The gRPC codes that Limen gives.</summary>
    public enum StatusCode
    {
        Ok = 0, Unknown = 2, InvalidArgument = 3, DeadlineExceeded = 4, NotFound = 5, ResourceExhausted = 8,
        Aborted = 10, OutOfRange = 11, Unimplemented = 12, Internal = 13, Unavailable = 14, Unauthenticated = 16,
    }

    /// <summary>A call that gave no answer.</summary>
    public sealed class LimenException : Exception
    {
        /// <summary>Why, in gRPC's terms.</summary>
        public StatusCode Code { get; }

        /// <summary>Whether the same call may succeed later.</summary>
        public bool IsTransient => Code is StatusCode.Unavailable or StatusCode.ResourceExhausted
            or StatusCode.DeadlineExceeded or StatusCode.Aborted;

        internal LimenException(StatusCode code, string message, Exception cause = null) : base(message, cause) => Code = code;
    }

    /// <summary>Each call of the service, in process or over gRPC-Web. Leave a request unchanged until its task ends.</summary>
    public partial class PerceptionClient : IDisposable
    {
        const byte TrailersFlag = 0x80;

        readonly string prefix;
        readonly Transport transport;
        readonly Dictionary<string, string> headers = new Dictionary<string, string> { ["content-type"] = "application/grpc-web+proto" };

        /// <summary>For a server such as http://127.0.0.1:50051, with its bearer token if it has one.</summary>
        public PerceptionClient(string url, Transport transport, string token = null)
        {
            prefix = $"{(url.Contains("://") ? "" : "http://")}{url.TrimEnd('/')}/limen.v1.Perception/";
            this.transport = transport;
            if (!string.IsNullOrWhiteSpace(token)) headers["authorization"] = $"Bearer {token.Trim()}";
        }

        PerceptionClient(Func<Native> open) => Engine = new Lazy<Native>(open);

        /// <summary>Null for a server.</summary>
        internal Lazy<Native> Engine { get; }

        /// <summary>For the C library, with no server. The folder, if there is one, keeps surveys of levels between runs.</summary>
        public static PerceptionClient InProcess(int threads = 1, string cacheFolder = null) => new PerceptionClient(() => Native.Engine(threads, cacheFolder));

        /// <summary>In process, frees the engine once its calls and loops have ended.</summary>
        public void Dispose()
        {
            if (Engine?.IsValueCreated == true) Engine.Value.Dispose();
        }

        internal async Task<T> Call<T>(string method, IMessage request) where T : IMessage, new()
        {
            if (Engine != null) return await InBackground(() => Engine.Value.Call<T>(method, request));
            byte[] body = await InBackground(() => WireWriter.Frame(request));
            try
            {
                var reply = await transport(prefix + method, headers, body);
                var message = Unframe(reply);
                return await InBackground(() => WireReader.Read<T>(message));
            }
            catch (Exception cause) when (cause is not LimenException)
            {
                throw new LimenException(StatusCode.Unavailable, $"no answer from {prefix}{method}: {cause.Message}", cause);
            }
        }

#if UNITY_WEBGL && !UNITY_EDITOR
        // A browser has no threads to give.
        static Task<T> InBackground<T>(Func<T> work) => Task.FromResult(work());
#else
        static Task<T> InBackground<T>(Func<T> work) => Task.Run(work);
#endif

        /// <summary>A refusal is in the headers. An answer is a message, then trailers.</summary>
        static ArraySegment<byte> Unframe(HttpReply reply)
        {
            string code = reply.Header("grpc-status"), text = reply.Header("grpc-message");
            if (code == null && reply.Status != 200) throw new IOException($"HTTP status {reply.Status}");
            var message = new ArraySegment<byte>(Array.Empty<byte>());
            for (var rest = new ArraySegment<byte>(reply.Body ?? Array.Empty<byte>()); rest.Count > 0;)
            {
                var frame = rest.Slice(WireWriter.FrameHeaderBytes, BinaryPrimitives.ReadInt32BigEndian(rest.AsSpan(1)));
                if (rest[0] == TrailersFlag)
                {
                    string[] lines = Encoding.ASCII.GetString(frame).Split('\n');
                    string Trailer(string name) => lines.FirstOrDefault(it => it.StartsWith(name, StringComparison.OrdinalIgnoreCase))?.Substring(name.Length).Trim();
                    (code, text) = (Trailer("grpc-status:"), Trailer("grpc-message:"));
                }
                else message = frame;
                rest = rest.Slice(WireWriter.FrameHeaderBytes + frame.Count);
            }
            if (code == null) throw new IOException("the reply is cut short");
            return code == "0" ? message : throw new LimenException((StatusCode)int.Parse(code), Uri.UnescapeDataString(text ?? ""));
        }
    }
}
