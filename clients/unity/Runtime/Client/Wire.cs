using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Text;

namespace Limen.V1
{
    /// <summary>A message of the schema.</summary>
    internal interface IMessage
    {
        void Write(WireWriter writer);

        /// <summary>False for a field of a later release.</summary>
        bool ReadField(WireReader reader, int number);
    }

    internal enum WireType { Varint = 0, Fixed64 = 1, Delimited = 2, Fixed32 = 5 }

    /// <summary>Protobuf's encoding. The methods that take a field's number leave out zero.</summary>
    internal sealed class WireWriter
    {
        /// <summary>gRPC's flag and length.</summary>
        public const int FrameHeaderBytes = 5;

        byte[] bytes = new byte[1024];
        int length;

        public static byte[] Frame(IMessage message)
        {
            var writer = new WireWriter { length = FrameHeaderBytes };
            message.Write(writer);
            BinaryPrimitives.WriteInt32BigEndian(writer.bytes.AsSpan(1), writer.length - FrameHeaderBytes);
            return writer.bytes.AsSpan(0, writer.length).ToArray();
        }

        public static byte[] Encode(IMessage message)
        {
            var writer = new WireWriter();
            message.Write(writer);
            return writer.bytes.AsSpan(0, writer.length).ToArray();
        }

        Span<byte> Append(int count)
        {
            if (length + count > bytes.Length) Array.Resize(ref bytes, Math.Max(length + count, 2 * bytes.Length));
            length += count;
            return bytes.AsSpan(length - count, count);
        }

        /// <summary>The fields of a message that Encode has already encoded.</summary>
        public void Fields(byte[] encoded) => encoded.CopyTo(Append(encoded.Length));

        public void UInt64(ulong value)
        {
            for (; value >= 0x80; value >>= 7) Append(1)[0] = (byte)(value | 0x80);
            Append(1)[0] = (byte)value;
        }

        public void Int64(long value) => UInt64((ulong)value);
        public void UInt32(uint value) => UInt64(value);
        public void Int32(int value) => Int64(value);
        public void Bool(bool value) => UInt64(value ? 1u : 0u);
        public void Double(double value) => BinaryPrimitives.WriteInt64LittleEndian(Append(8), BitConverter.DoubleToInt64Bits(value));
        public void Float(float value) => BinaryPrimitives.WriteInt32LittleEndian(Append(4), BitConverter.SingleToInt32Bits(value));

        WireWriter Key(int number, WireType type)
        {
            Int32(number << 3 | (int)type);
            return this;
        }

        public void UInt64(int number, ulong value) { if (value != 0) Key(number, WireType.Varint).UInt64(value); }
        public void Int64(int number, long value) => UInt64(number, (ulong)value);
        public void UInt32(int number, uint value) => UInt64(number, value);
        public void Int32(int number, int value) => Int64(number, value);
        public void Bool(int number, bool value) => UInt64(number, value ? 1u : 0u);
        public void Double(int number, double value) { if (value != 0) Key(number, WireType.Fixed64).Double(value); }
        public void Float(int number, float value) { if (value != 0) Key(number, WireType.Fixed32).Float(value); }
        public void String(int number, string value) { if (!string.IsNullOrEmpty(value)) Delimited(number, Encoding.UTF8.GetBytes(value)); }
        public void Bytes(int number, byte[] value) { if (value?.Length > 0) Delimited(number, value); }

        void Delimited(int number, byte[] value)
        {
            Key(number, WireType.Delimited).Int32(value.Length);
            value.CopyTo(Append(value.Length));
        }

        int Open(int number)
        {
            Key(number, WireType.Delimited).Append(1);
            return length;
        }

        /// <summary>Fills in the length that Open left one byte for, making room if it needs more.</summary>
        void Close(int start)
        {
            int size = length - start, extra = 0;
            for (int rest = size >> 7; rest > 0; rest >>= 7) extra++;
            Append(extra);
            if (extra > 0) Buffer.BlockCopy(bytes, start, bytes, start + extra, size);
            length = start - 1;
            Int32(size);
            length += size;
        }

        public void Message<T>(int number, T message) where T : IMessage
        {
            if (message == null) return;
            int start = Open(number);
            message.Write(this);
            Close(start);
        }

        public void MessageList<T>(int number, List<T> messages) where T : IMessage => messages?.ForEach(it => Message(number, it));
        public void StringList(int number, List<string> values) => values?.ForEach(it => Delimited(number, Encoding.UTF8.GetBytes(it ?? "")));
        public void BytesList(int number, List<byte[]> values) => values?.ForEach(it => Delimited(number, it ?? Array.Empty<byte>()));

        public void Packed<T>(int number, List<T> values, Action<WireWriter, T> write)
        {
            if (values == null || values.Count == 0) return;
            int start = Open(number);
            foreach (var value in values) write(this, value);
            Close(start);
        }
    }

    /// <summary>Protobuf's decoding. Damage is an InvalidDataException.</summary>
    internal sealed class WireReader
    {
        readonly byte[] bytes;
        int at, end;
        WireType type;
        // Where the numbers of the current field stop, or -1 before the first of them.
        int numbersEnd;

        WireReader(ArraySegment<byte> data) => (bytes, at, end) = (data.Array, data.Offset, data.Offset + data.Count);

        public static T Read<T>(ArraySegment<byte> data) where T : IMessage, new() => new WireReader(data).Fields<T>();

        public static T Copy<T>(T message) where T : IMessage, new() => Read<T>(WireWriter.Encode(message));

        int Within(ulong count) => count <= (ulong)(end - at) ? (int)count : throw new InvalidDataException("the data is cut short");

        ReadOnlySpan<byte> Take(ulong count)
        {
            var taken = bytes.AsSpan(at, Within(count));
            at += taken.Length;
            return taken;
        }

        public ulong UInt64()
        {
            ulong value = 0;
            for (int shift = 0; ; shift += 7)
            {
                byte next = Take(1)[0];
                value |= (ulong)(next & 0x7f) << shift;
                if (next < 0x80) return value;
            }
        }

        public long Int64() => (long)UInt64();
        public uint UInt32() => (uint)UInt64();
        public int Int32() => (int)UInt64();
        public bool Bool() => UInt64() != 0;
        public double Double() => BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(Take(8)));
        public float Float() => BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(Take(4)));
        public string String() => Encoding.UTF8.GetString(Take(UInt64()));
        public byte[] Bytes() => Take(UInt64()).ToArray();

        /// <summary>Whether a list of numbers, packed or not, has another.</summary>
        public bool NextNumber()
        {
            if (numbersEnd < 0)
            {
                int size = type == WireType.Delimited ? Within(UInt64()) : 1;
                numbersEnd = at + size;
            }
            return at < numbersEnd;
        }

        public T Message<T>() where T : IMessage, new()
        {
            int size = Within(UInt64()), outerEnd = end;
            end = at + size;
            var message = Fields<T>();
            end = outerEnd;
            return message;
        }

        T Fields<T>() where T : IMessage, new()
        {
            var message = new T();
            while (at < end)
            {
                uint key = UInt32();
                (type, numbersEnd) = ((WireType)(key & 7), -1);
                if (!message.ReadField(this, (int)(key >> 3))) Skip();
            }
            return message;
        }

        void Skip()
        {
            switch (type)
            {
                case WireType.Varint: UInt64(); break;
                case WireType.Fixed64: Take(8); break;
                case WireType.Delimited: Take(UInt64()); break;
                case WireType.Fixed32: Take(4); break;
                default: throw new InvalidDataException("the data is not protobuf");
            }
        }
    }
}
