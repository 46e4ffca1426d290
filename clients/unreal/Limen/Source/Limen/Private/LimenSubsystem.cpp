#include "LimenSubsystem.h"

#include "Components/DirectionalLightComponent.h"
#include "Components/RectLightComponent.h"
#include "Components/SpotLightComponent.h"
#include "Engine/Level.h"
#include "Engine/World.h"
#include "GameFramework/Actor.h"
#include "HAL/FileManager.h"
#include "LimenCollision.h"
#include "LimenComponents.h"
#include "LimenConvert.h"
#include "Logic/Perception.h"
#include "Misc/Paths.h"
#include "Modules/ModuleManager.h"
#include "UObject/UObjectIterator.h"

IMPLEMENT_MODULE(FDefaultModuleImpl, Limen)
DEFINE_LOG_CATEGORY_STATIC(LogLimen, Log, All);

namespace game = limen::game;

static_assert(static_cast<int>(ELimenEventKind::Calmed) == static_cast<int>(game::EventKind::kCalmed));

namespace
{
// Unreal does not say when a light is made.
constexpr double LightSearchSeconds = 1;
// Above the ids of perceivables, which lights may not share.
constexpr int64 FirstLightId = int64{1} << 40;

/** It is the same in the editor's Play mode and in a packaged game. */
std::string LastingName(const UObject& Object)
{
    return ToUtf8(UWorld::RemovePIEPrefix(Object.GetPathName()));
}

FString SavedFolder(const FString& Name)
{
    const FString Folder = FPaths::Combine(FPaths::ProjectSavedDir(), Name);
    IFileManager::Get().MakeDirectory(*Folder, /*Tree=*/true);
    return IFileManager::Get().ConvertToAbsolutePathForExternalAppForWrite(*Folder);
}
}

bool ULimenSubsystem::DoesSupportWorldType(const EWorldType::Type WorldType) const
{
    return WorldType == EWorldType::Game || WorldType == EWorldType::PIE;
}

TStatId ULimenSubsystem::GetStatId() const
{
    RETURN_QUICK_DECLARE_CYCLE_STAT(ULimenSubsystem, STATGROUP_Tickables);
}

void ULimenSubsystem::Deinitialize()
{
    Perception.Reset();
    Super::Deinitialize();
}

game::Perception& ULimenSubsystem::GetPerception()
{
    if (!Perception)
    {
        game::json::Options Options;
        Options.threads = Threads;
        if (!CacheFolder.IsEmpty()) Options.cache_dir = ToUtf8(SavedFolder(CacheFolder));
        const FString Now = FDateTime::UtcNow().ToString(TEXT("%Y%m%d-%H%M%S-%s"));
        if (!RecordFolder.IsEmpty()) Options.record_path = ToUtf8(FPaths::Combine(SavedFolder(RecordFolder), Now)) + ".limen";
        Perception = MakePimpl<game::Perception>(Options);
    }
    return *Perception;
}

void ULimenSubsystem::Join(ULimenMemberComponent& Member)
{
    if (Member.Id != 0 && Find(Member.Id)) UE_LOG(LogLimen, Warning, TEXT("%s has an id that is taken, so another is used"), *Member.GetPathName());
    Member.Id = game::FreeId(Member.Id, LastingName(Member), [this](game::Id Id) { return Find(Id) != nullptr; });
    Members.Add(Member.Id, &Member);
    if (Member.IsA<ULimenAgentComponent>()) GetPerception();
}

void ULimenSubsystem::Leave(const ULimenMemberComponent& Member)
{
    Members.Remove(Member.Id);
}

ULimenMemberComponent* ULimenSubsystem::Find(int64 Id) const
{
    return Members.FindRef(Id).Get();
}

bool ULimenSubsystem::IsPrepared()
{
    UpdateLevels();
    return GetPerception().IsPrepared();
}

void ULimenSubsystem::RebuildLevelOf(const AActor* Actor)
{
    if (Actor && Actor->GetLevel()) Levels.Remove(Actor->GetLevel()->GetPathName());
}

void ULimenSubsystem::Forget(const ULimenPerceivableComponent* Thing)
{
    if (Thing) GetPerception().Forget(Thing->Id);
}

void ULimenSubsystem::EditState(const FString& Edit)
{
    GetPerception().EditState(ToUtf8(Edit));
}

FString ULimenSubsystem::Why(const ULimenAgentComponent* Agent, const ULimenMemberComponent* Subject)
{
    return FromUtf8(Agent && Subject ? GetPerception().Why(Agent->Id, Subject->Id) : "It needs an agent and a subject.");
}

FString ULimenSubsystem::Save()
{
    return FromUtf8(GetPerception().Save());
}

bool ULimenSubsystem::Restore(const FString& Saved)
{
    return GetPerception().Restore(ToUtf8(Saved));
}

void ULimenSubsystem::Tick(float DeltaTime)
{
    Super::Tick(DeltaTime);
    if (!Perception) return;
    UntilLightSearchSeconds -= DeltaTime;
    if (const auto Report = Perception->Advance(DeltaTime)) Deliver(*Report);
    const bool bIsDue = Perception && Perception->IsDue(TicksPerSecond);
    game::Snapshot Snapshot;
    // Turning a head may raise overlaps, whose handlers may add or remove members.
    TArray<TWeakObjectPtr<ULimenMemberComponent>> Present;
    Members.GenerateValueArray(Present);
    for (const auto& Weak : Present)
    {
        ULimenMemberComponent* Member = Weak.Get();
        if (!Member || !Member->IsActive()) continue;
        if (bIsDue) Member->Describe(Snapshot);
        if (auto* Agent = Cast<ULimenAgentComponent>(Member))
        {
            if (bDrawsMinds) Agent->DrawMind();
            Agent->TurnHead(DeltaTime);
        }
    }
    if (!bIsDue) return;
    UpdateLevels();
    AddLights(Snapshot);
    Snapshot.illuminance_lux = Illuminance;
    Snapshot.ambient = ToUtf8(Ambient);
    Snapshot.environment = ToUtf8(Environment);
    Snapshot.settings = ToUtf8(Settings);
    Snapshot.is_predictable = bPredictable;
    Snapshot.with_beliefs = bWithBeliefs || bDrawsMinds;
    Perception->Send(std::move(Snapshot));
}

// Streaming levels and the cells of World Partition are both levels of the world.
void ULimenSubsystem::UpdateLevels()
{
    for (auto It = Levels.CreateIterator(); It; ++It)
    {
        const ULevel* Level = It.Value().Get();
        if (Level && Level->bIsVisible) continue;
        GetPerception().RemoveLevel(ToUtf8(It.Key()));
        It.RemoveCurrent();
    }
    for (ULevel* Level : GetWorld()->GetLevels())
    {
        if (!Level || !Level->bIsVisible) continue;
        const FString Name = Level->GetPathName();
        if (Levels.Contains(Name)) continue;
        Levels.Add(Name, Level);
        GetPerception().SetLevel(ToUtf8(Name), ExportLimenCollision(*Level, LandscapeSpacing));
        UntilLightSearchSeconds = 0;
    }
}

void ULimenSubsystem::AddLights(game::Snapshot& Snapshot)
{
    if (UntilLightSearchSeconds <= 0)
    {
        UntilLightSearchSeconds = LightSearchSeconds;
        Lights.Reset();
        for (ULightComponent* Light : TObjectRange<ULightComponent>())
        {
            if (Light->GetWorld() != GetWorld()) continue;
            Lights.Add(game::FreeId(0, LastingName(*Light), [this](game::Id Id) { return Lights.Contains(Id); }), Light);
        }
    }
    for (const auto& Pair : Lights)
    {
        const ULightComponent* Light = Pair.Value.Get();
        if (!Light || !Light->IsRegistered() || !Light->IsVisible() || !Light->bAffectsWorld || Light->Intensity <= 0) continue;
        if (Light->GetOwner() && Light->GetOwner()->IsHidden()) continue;
        if (Light->IsA<UDirectionalLightComponent>())
        {
            Snapshot.suns.push_back({ToVec(Light->GetForwardVector()), Light->Intensity * SunScale});
        }
        else if (const auto* Local = Cast<ULocalLightComponent>(Light))
        {
            game::Lamp& It = Snapshot.lamps.emplace_back(RowAt<game::Lamp>(*Light, FirstLightId + Pair.Key, FString()));
            // Unreal's brightness is in candelas for each square centimetre, whatever the light's own units.
            It.candelas = Local->ComputeLightBrightness() / (100 * 100);
            const auto* Spot = Cast<USpotLightComponent>(Light);
            It.cone_deg = Spot ? 2 * Spot->OuterConeAngle : Light->IsA<URectLightComponent>() ? 180 : 0;
        }
    }
}

void ULimenSubsystem::Deliver(const game::Report& Report)
{
    // A bad setting fails each tick until it is mended, and is logged once.
    const FString Error = FromUtf8(Report.error);
    if (!Error.IsEmpty() && Error != LastError) UE_LOG(LogLimen, Warning, TEXT("%s"), *Error);
    LastError = Error;
    for (const auto& [Id, Lux] : Report.illuminance_lux)
    {
        if (auto* Thing = Cast<ULimenPerceivableComponent>(Find(Id))) Thing->Illuminance = Lux;
    }
    for (const auto& [Id, Mind] : Report.minds)
    {
        if (auto* Agent = Cast<ULimenAgentComponent>(Find(Id))) Agent->Receive(Mind);
    }
    for (const game::Event& Row : Report.events)
    {
        FLimenEvent Event;
        Event.Kind = static_cast<ELimenEventKind>(Row.kind);
        Event.Subject = Find(Row.subject);
        Event.SubjectId = Row.subject;
        Event.Position = ToVector(Row.position);
        Event.Level = Row.level;
        Event.Label = FromUtf8(Row.label);
        Event.Attribute = FromUtf8(Row.attribute);
        Event.Value = FromUtf8(Row.value);
        if (auto* Agent = Cast<ULimenAgentComponent>(Find(Row.agent))) Agent->Raise(Event);
    }
}
