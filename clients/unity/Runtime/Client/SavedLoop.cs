using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;

namespace Limen.V1
{
    /// <summary>What a PerceptionLoop keeps in a saved game. Saves hold these field numbers, so never change one.</summary>
    internal sealed class SavedLoop : IMessage
    {
        public byte[] State = Array.Empty<byte>();
        public double TimeSeconds;
        public readonly List<EditStateRequest> Edits = new List<EditStateRequest>();
        public readonly List<SoundSpec> Sounds = new List<SoundSpec>();
        /// <summary>A reply that the state already includes, but that the game had not yet been given.</summary>
        public PerceiveResponse Undelivered;

        public static SavedLoop FromBytes(byte[] bytes)
        {
            int size = bytes.Length - sizeof(uint);
            if (size < 0 || BinaryPrimitives.ReadUInt32LittleEndian(bytes.AsSpan(size)) != Checksum(bytes, size))
            {
                throw new InvalidDataException("these bytes are damaged, or are not from LimenWorld.Save");
            }
            return WireReader.Read<SavedLoop>(new ArraySegment<byte>(bytes, 0, size));
        }

        /// <summary>The message, and then its checksum.</summary>
        public byte[] ToBytes()
        {
            byte[] bytes = WireWriter.Encode(this);
            int size = bytes.Length;
            Array.Resize(ref bytes, size + sizeof(uint));
            BinaryPrimitives.WriteUInt32LittleEndian(bytes.AsSpan(size), Checksum(bytes, size));
            return bytes;
        }

        /// <summary>FNV-1a.</summary>
        static uint Checksum(byte[] bytes, int size)
        {
            uint hash = 2166136261;
            for (int n = 0; n < size; n++) hash = unchecked((hash ^ bytes[n]) * 16777619);
            return hash;
        }

        void IMessage.Write(WireWriter writer)
        {
            writer.Bytes(1, State);
            writer.Double(2, TimeSeconds);
            writer.MessageList(3, Edits);
            writer.MessageList(4, Sounds);
            writer.Message(5, Undelivered);
        }

        bool IMessage.ReadField(WireReader reader, int number)
        {
            switch (number)
            {
                case 1: State = reader.Bytes(); return true;
                case 2: TimeSeconds = reader.Double(); return true;
                case 3: Edits.Add(reader.Message<EditStateRequest>()); return true;
                case 4: Sounds.Add(reader.Message<SoundSpec>()); return true;
                case 5: Undelivered = reader.Message<PerceiveResponse>(); return true;
                default: return false;
            }
        }
    }
}
