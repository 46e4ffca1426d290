using System;
using System.Threading.Tasks;

namespace Limen.V1
{
    /// <summary>One tick of a PerceptionLoop, and the calls that make it up.</summary>
    internal sealed class Tick
    {
        public PerceptionClient Client;
        /// <summary>Null for a server.</summary>
        public Lazy<Native> Session;
        public Frame Frame;
        /// <summary>The encoded PerceiveRequest, without its state and scenes.</summary>
        public byte[] World;
        public Cell[] Level;
        public SoundSpec[] Sounds;
        public EditStateRequest[] Edits;
        /// <summary>Null if the session is to go on from its own.</summary>
        public byte[] State;

        public Task<PerceiveResponse> Reply { get; private set; }

        /// <summary>After a failure, the edit that caused it, if one did.</summary>
        public EditStateRequest EditAtFault { get; private set; }

        public static byte[] StateOf(Native session) => session.Call<PerceiveResponse>("State", new PerceiveRequest()).State;

        /// <summary>In process no step needs the game's thread, and an abandoned tick must leave the session first.</summary>
        public void Start(Task before) => Reply = Session == null ? Run() : before.ContinueWith(_ => Run(), TaskScheduler.Default).Unwrap();

        public async Task<string> Why(long agent, long subject)
        {
            var request = new WhyRequest { Agent = agent, Subject = subject };
            if (Session != null) return (await Task.Run(() => Session.Value.Call<WhyResponse>(nameof(Client.Why), request))).Text;
            request.Tick = WireReader.Read<PerceiveRequest>(World);
            request.Tick.State = (await Reply).State;
            return (await Cell.Call(Level, request.Tick.Scenes, () => Client.Why(request))).Text;
        }

        async Task<PerceiveResponse> Run()
        {
            await Cell.Load(Level, Client, Frame);
            var bulk = new PerceiveRequest { State = await StartingState() };
            var request = new Merged(World, bulk);
            return await Cell.Call(Level, bulk.Scenes, () => Session == null
                ? Client.Call<PerceiveResponse>(nameof(Client.Perceive), request)
                : Task.FromResult(Session.Value.Call<PerceiveResponse>(nameof(Client.Perceive), request)));
        }

        async Task<byte[]> StartingState()
        {
            byte[] state = State ?? (Edits.Length > 0 ? StateOf(Session.Value) : null);
            // To a session, no bytes mean "go on". So it is given a blank state in full.
            if (Session != null && state?.Length == 0) state = (await Client.EditState(new EditStateRequest())).State;
            foreach (var edit in Edits)
            {
                EditAtFault = edit;
                var request = WireReader.Copy(edit);
                request.Frame = Frame;
                request.States.Insert(0, state);
                state = (await Client.EditState(request)).State;
            }
            EditAtFault = null;
            return state;
        }
    }

    /// <summary>A request in two parts, which protobuf merges. The game may change its objects while the bulk is encoded.</summary>
    internal sealed class Merged : IMessage
    {
        readonly byte[] encoded;
        readonly IMessage bulk;

        public Merged(byte[] encoded, IMessage bulk) => (this.encoded, this.bulk) = (encoded, bulk);

        void IMessage.Write(WireWriter writer)
        {
            writer.Fields(encoded);
            bulk.Write(writer);
        }

        bool IMessage.ReadField(WireReader reader, int number) => false;
    }
}
