using System;
using System.Collections.Generic;
using System.Linq;
using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>Finds the Lights of the loaded scenes, and describes those that shine.</summary>
    internal sealed class SceneLights
    {
        // Far above the ids of perceivables, which lights may not share.
        const long FirstId = 1L << 40;
        // Unity does not say when a Light is made, and a search goes through every object.
        const double SearchSeconds = 1;

        Dictionary<Light, long> ids = new Dictionary<Light, long>();
        long nextId = FirstId;
        double searchedAt = double.NegativeInfinity;

        public void SearchAgain() => searchedAt = double.NegativeInfinity;

        /// <summary>The brightest directional light is the sun, unless the environment has one.</summary>
        public void AddTo(EnvironmentSpec environment, double clockSeconds, double lampCandelas, double sunLux)
        {
            if (Math.Abs(clockSeconds - searchedAt) >= SearchSeconds)
            {
                ids = Search().ToDictionary(it => it, it => ids.TryGetValue(it, out long id) ? id : nextId++);
                searchedAt = clockSeconds;
            }
            Light sun = null;
            foreach (var (light, id) in ids)
            {
                if (light == null || !light.isActiveAndEnabled || light.intensity <= 0) continue;
                if (light.type != LightType.Directional) environment.Lights.Add(Lamp(light, id, lampCandelas));
                else if (sun == null || light.intensity > sun.intensity) sun = light;
            }
            if (sun != null && environment.Sun.IsZero) (environment.Sun, environment.SunIlluminance) = (-sun.transform.forward, sun.intensity * sunLux);
        }

        static LightSpec Lamp(Light light, long id, double lampCandelas) => new LightSpec
        {
            Id = id,
            Position = light.transform.position,
            Forward = light.transform.forward,
            Intensity = light.intensity * lampCandelas,
            // An area light shines to one side.
            Cone = light.type == LightType.Point ? 0 : light.type == LightType.Spot ? light.spotAngle : 180,
            Hidden = true,
        };

#if UNITY_2023_1_OR_NEWER
        static Light[] Search() => UnityEngine.Object.FindObjectsByType<Light>(FindObjectsInactive.Include, FindObjectsSortMode.None);
#else
        static Light[] Search() => UnityEngine.Object.FindObjectsOfType<Light>(true);
#endif
    }
}
