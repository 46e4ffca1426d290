using UnityEngine;

namespace Limen.V1
{
    public partial struct Xyz
    {
        /// <summary>In Frame.Unity the axes are the same.</summary>
        public static implicit operator Xyz(Vector3 vector) => new Xyz(vector.x, vector.y, vector.z);

        /// <summary>In Frame.Unity the axes are the same.</summary>
        public static implicit operator Vector3(Xyz xyz) => new Vector3((float)xyz.X, (float)xyz.Y, (float)xyz.Z);
    }
}
