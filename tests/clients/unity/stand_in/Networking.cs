// UnityWebRequest, over HttpClient. As in Unity, it is sent and completed on the main thread.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Net.Http;

namespace UnityEngine
{
    public class AsyncOperation
    {
        public event Action<AsyncOperation> completed;

        internal void Complete() => completed?.Invoke(this);
    }
}

namespace UnityEngine.Networking
{
    public class DownloadHandler { public byte[] data { get; internal set; } }
    public sealed class DownloadHandlerBuffer : DownloadHandler { }
    public class UploadHandler { public byte[] data { get; internal set; } }
    public sealed class UploadHandlerRaw : UploadHandler { public UploadHandlerRaw(byte[] data) => this.data = data; }
    public class UnityWebRequestAsyncOperation : AsyncOperation { }

    public class UnityWebRequest : IDisposable
    {
        public enum Result { InProgress, Success, ConnectionError }

        static readonly HttpClient Http = new HttpClient(new HttpClientHandler { UseProxy = false });
        readonly HttpRequestMessage message;
        Dictionary<string, string> received;

        public UnityWebRequest(string url, string method, DownloadHandler downloadHandler, UploadHandler uploadHandler)
        {
            Player.RequireMainThread();
            message = new HttpRequestMessage(new HttpMethod(method), url) { Content = new ByteArrayContent(uploadHandler.data) };
            this.downloadHandler = downloadHandler;
        }

        public DownloadHandler downloadHandler { get; }
        public int timeout { get; set; }
        public long responseCode { get; private set; }
        public string error { get; private set; }
        public Result result { get; private set; }

        public Dictionary<string, string> GetResponseHeaders() => received;
        public void Dispose() => message.Dispose();

        public void SetRequestHeader(string name, string value)
        {
            if (!message.Headers.TryAddWithoutValidation(name, value)) message.Content.Headers.Add(name, value);
        }

        public UnityWebRequestAsyncOperation SendWebRequest()
        {
            var operation = new UnityWebRequestAsyncOperation();
            Send(operation);
            return operation;
        }

        async void Send(AsyncOperation operation)
        {
            await System.Threading.Tasks.Task.Yield();
            try
            {
                using var response = await Http.SendAsync(message);
                downloadHandler.data = await response.Content.ReadAsByteArrayAsync();
                received = response.Headers.ToDictionary(it => it.Key, it => it.Value.First(), StringComparer.OrdinalIgnoreCase);
                (responseCode, result) = ((long)response.StatusCode, Result.Success);
            }
            catch (HttpRequestException failure)
            {
                (error, result) = (failure.Message, Result.ConnectionError);
            }
            operation.Complete();
        }
    }
}
