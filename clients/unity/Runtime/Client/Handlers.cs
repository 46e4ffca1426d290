using System;
using System.Runtime.ExceptionServices;

namespace Limen.V1
{
    internal static class Handlers
    {
        /// <summary>Calls every handler, whichever of them throw.</summary>
        public static void Raise<T>(Action<T> handlers, T value, Action<Exception> report)
        {
            foreach (Action<T> handler in handlers?.GetInvocationList() ?? Array.Empty<Delegate>())
            {
                try
                {
                    handler(value);
                }
                catch (Exception thrown)
                {
                    report(thrown);
                }
            }
        }

        /// <summary>The first exception is thrown again once all have been called.</summary>
        public static void RaiseThenThrow<T>(Action<T> handlers, T value)
        {
            ExceptionDispatchInfo first = null;
            Raise(handlers, value, thrown => first ??= ExceptionDispatchInfo.Capture(thrown));
            first?.Throw();
        }
    }
}
