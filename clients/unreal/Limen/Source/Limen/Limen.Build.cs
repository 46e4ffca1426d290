using System.IO;
using UnrealBuildTool;

public class Limen : ModuleRules
{
    public Limen(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        // The logic includes no header of Unreal's, and should meet none of its macros.
        bUseUnity = false;
        PublicDependencyModuleNames.AddRange(new[] { "Core", "CoreUObject", "Engine" });
        PrivateDependencyModuleNames.AddRange(new[] { "Chaos", "Landscape", "PhysicsCore" });
        AddEngineThirdPartyPrivateStaticDependencies(Target, "RapidJSON");

        string Folder = Path.Combine(PluginDirectory, "Source", "ThirdParty");
        bool bIsWindows = Target.Platform == UnrealTargetPlatform.Win64;
        string Name = bIsWindows ? "limen.dll" : Target.Platform == UnrealTargetPlatform.Mac ? "liblimen.dylib" : "liblimen.so";
        string Library = Path.Combine(Folder, Target.Platform.ToString(), Name);
        if (!File.Exists(Library))
        {
            throw new BuildException("Limen's C library is missing. Put it at " + Library + ", and limen.h in " + Folder);
        }
        PrivateIncludePaths.Add(Folder);
        PublicAdditionalLibraries.Add(bIsWindows ? Library + ".lib" : Library);
        RuntimeDependencies.Add("$(BinaryOutputDir)/" + Name, Library);
    }
}
