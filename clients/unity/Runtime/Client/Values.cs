namespace Limen.V1
{
    public partial struct Xyz
    {
        /// <summary>In the request's frame and its unit.</summary>
        public Xyz(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        internal bool IsZero => X == 0 && Y == 0 && Z == 0;
    }

    public partial struct OptionalDouble
    {
        /// <summary>Any number counts as set, zero too.</summary>
        public static implicit operator OptionalDouble(double value) => new OptionalDouble { Set = true, Value = value };
    }

    public partial struct OptionalId
    {
        /// <summary>Any id counts as set, zero too.</summary>
        public static implicit operator OptionalId(long value) => new OptionalId { Set = true, Value = value };
    }

    public partial class AgentSpec { internal AgentSpec ShallowCopy() => (AgentSpec)MemberwiseClone(); }
    public partial class EntitySpec { internal EntitySpec ShallowCopy() => (EntitySpec)MemberwiseClone(); }
    public partial class EnvironmentSpec { internal EnvironmentSpec ShallowCopy() => (EnvironmentSpec)MemberwiseClone(); }
    public partial class SoundSpec { internal SoundSpec ShallowCopy() => (SoundSpec)MemberwiseClone(); }
    public partial class TaskSpec { internal TaskSpec ShallowCopy() => (TaskSpec)MemberwiseClone(); }
}
