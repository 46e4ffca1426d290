using System;
using Limen.V1;
using UnityEngine;

namespace Limen
{
    /// <summary>What the components draw in the Scene view.</summary>
    internal static class LimenGizmos
    {
        const float GazeMetres = 5, MeterMetres = 1, UsualFieldDegrees = 200;
        const int ArcSegments = 24, MostEdges = 60_000;

        /// <summary>The gaze, the meters of awareness and suspicion, and a ball round each belief.</summary>
        public static void DrawMind(LimenAgent agent)
        {
            if (agent.Gaze.Eye.IsZero) return;
            var eyes = agent.transform.position;
            Line(eyes, eyes + (Vector3)agent.Gaze.Eye * GazeMetres, Color.cyan);
            Meter(eyes + new Vector3(-0.1f, 0.4f, 0), agent.RisingAwareness, Color.yellow);
            if (agent.Task.Suspicious) Meter(eyes + new Vector3(0.1f, 0.4f, 0), (float)agent.Suspicion.Level, Color.red);
            foreach (var belief in agent.Beliefs)
            {
                Line(eyes, belief.Predicted, belief.Hearsay ? Color.blue : belief.Sensor == Sensor.Hearing ? Color.magenta : Color.green);
                Gizmos.DrawWireSphere(belief.Predicted, Math.Max((float)belief.Uncertainty, 0.3f));
            }
        }

        /// <summary>An arc across the field of view at each distance of the notice curve.</summary>
        public static void DrawField(LimenAgent agent)
        {
            var settings = agent.Settings;
            double degrees = settings.FieldOfView > 0 ? settings.FieldOfView : UsualFieldDegrees / Math.Max(settings.Magnification, 1);
            var eyes = agent.transform.position;
            var facing = agent.Gaze.Eye.IsZero ? agent.transform.rotation : Quaternion.LookRotation(agent.Gaze.Eye, agent.transform.up);
            Vector3 At(int step, float metres)
            {
                double radians = ((double)step / ArcSegments - 0.5) * degrees * Math.PI / 180;
                return eyes + facing * new Vector3((float)Math.Sin(radians), 0, (float)Math.Cos(radians)) * metres;
            }
            foreach (float metres in agent.NoticeCurve.Count > 0 ? agent.NoticeCurve.ConvertAll(it => it.x).ToArray() : new[] { GazeMetres })
            {
                Line(eyes, At(0, metres), Color.gray);
                Line(eyes, At(ArcSegments, metres), Color.gray);
                for (int step = 0; step < ArcSegments; step++) Line(At(step, metres), At(step + 1, metres), Color.cyan);
            }
        }

        public static void DrawBox(Vector3 middle, Quaternion rotation, Vector3 size, Color color)
        {
            Gizmos.color = color;
            Gizmos.matrix = Matrix4x4.TRS(middle, rotation, Vector3.one);
            Gizmos.DrawWireCube(Vector3.zero, size);
            Gizmos.matrix = Matrix4x4.identity;
        }

        public static void DrawSound(Transform source)
        {
            Line(source.position, source.position + source.forward, Color.magenta);
            Gizmos.DrawWireSphere(source.position, 0.2f);
        }

        /// <summary>The edges of a cell's triangles. Of a large cell it draws an even sample.</summary>
        public static void DrawScene(SceneSource scene)
        {
            Vector3 Corner(int n)
            {
                int at = 3 * (int)scene.Triangles[n];
                return new Xyz(scene.Vertices[at], scene.Vertices[at + 1], scene.Vertices[at + 2]);
            }
            for (int first = 0; first < scene.Triangles.Count; first += 3 * (1 + scene.Triangles.Count / MostEdges))
            {
                for (int side = 0; side < 3; side++) Line(Corner(first + side), Corner(first + (side + 1) % 3), Color.yellow);
            }
        }

        static void Meter(Vector3 foot, float share, Color color)
        {
            Line(foot, foot + Vector3.up * MeterMetres, Color.gray);
            Gizmos.color = color;
            Gizmos.DrawCube(foot + Vector3.up * (share * MeterMetres / 2), new Vector3(0.12f, share * MeterMetres, 0.12f));
        }

        static void Line(Vector3 from, Vector3 to, Color color)
        {
            Gizmos.color = color;
            Gizmos.DrawLine(from, to);
        }
    }
}
