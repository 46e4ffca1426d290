#pragma once

#include "CoreMinimal.h"
#include "Subsystems/WorldSubsystem.h"
#include "Templates/PimplPtr.h"

#include "LimenSubsystem.generated.h"

class ULevel;
class ULightComponent;
class ULimenAgentComponent;
class ULimenMemberComponent;
class ULimenPerceivableComponent;

namespace limen::game
{
class Perception;
struct Report;
struct Snapshot;
}

/** Gathers a world's Limen components, lights and collision, ticks, and raises the agents' events. It does nothing until it is first needed. */
UCLASS(Config = Game)
class LIMEN_API ULimenSubsystem : public UTickableWorldSubsystem
{
    GENERATED_BODY()

public:
    UPROPERTY(Config, BlueprintReadWrite, Category = "Limen")
    double TicksPerSecond = 20;

    /** Makes thresholds sharp, with nothing left to luck. */
    UPROPERTY(Config, BlueprintReadWrite, Category = "Limen")
    bool bPredictable = false;

    /** Keeps the agents' Beliefs, which makes replies much larger. */
    UPROPERTY(Config, BlueprintReadWrite, Category = "Limen")
    bool bWithBeliefs = false;

    /** Draws each agent's gaze, meters and beliefs. */
    UPROPERTY(Config, BlueprintReadWrite, Category = "Limen")
    bool bDrawsMinds = false;

    /** The lux that reach everywhere, even into shadow: 10000 by day, and about 0.002 at night. */
    UPROPERTY(Config, BlueprintReadWrite, Category = "Limen")
    double Illuminance = 10000;

    /** Multiplies the lux of directional lights, which many levels keep far below the real sun's. */
    UPROPERTY(Config, BlueprintReadWrite, Category = "Limen")
    double SunScale = 1;

    /** The preset of the background noise, such as rural_night. In silence, footsteps carry far. */
    UPROPERTY(Config, BlueprintReadWrite, Category = "Limen")
    FString Ambient;

    /** A JSON object with further fields of the EnvironmentSpec. */
    UPROPERTY(BlueprintReadWrite, Category = "Limen")
    FString Environment;

    /** A JSON object with further fields of each PerceiveRequest. */
    UPROPERTY(BlueprintReadWrite, Category = "Limen")
    FString Settings;

    /** The centimetres between the heights that are taken of a landscape. */
    UPROPERTY(Config)
    double LandscapeSpacing = 200;

    UPROPERTY(Config)
    int32 Threads = 1;

    /** A folder, under the project's Saved folder, that keeps surveys of levels between runs. */
    UPROPERTY(Config)
    FString CacheFolder;

    /** A folder, under the project's Saved folder, that gets a recording of each run. */
    UPROPERTY(Config)
    FString RecordFolder;

    /** Whether the visible levels have been surveyed. A loading screen can wait for this. */
    UFUNCTION(BlueprintPure, Category = "Limen")
    bool IsPrepared();

    /** Has the collision of the actor's level read again, after static actors have come or gone. */
    UFUNCTION(BlueprintCallable, Category = "Limen")
    void RebuildLevelOf(const AActor* Actor);

    /** Every agent forgets the thing, with no event. Deactivate it too, or it will be noticed again. */
    UFUNCTION(BlueprintCallable, Category = "Limen")
    void Forget(const ULimenPerceivableComponent* Thing);

    /** Changes the state before the next tick, by the JSON of an EditStateRequest. */
    UFUNCTION(BlueprintCallable, Category = "Limen")
    void EditState(const FString& Edit);

    /** Why the agent does or does not perceive a perceivable or a sound, in words. It waits for the tick in flight. */
    UFUNCTION(BlueprintCallable, Category = "Limen")
    FString Why(const ULimenAgentComponent* Agent, const ULimenMemberComponent* Subject);

    /** All that the agents know, for a saved game. It waits for the tick in flight. */
    UFUNCTION(BlueprintCallable, Category = "Limen")
    FString Save();

    /** Goes back to what Save gave. If the text is damaged, it gives false and changes nothing. */
    UFUNCTION(BlueprintCallable, Category = "Limen")
    bool Restore(const FString& Saved);

    virtual void Deinitialize() override;
    virtual void Tick(float DeltaTime) override;
    virtual TStatId GetStatId() const override;

    void Join(ULimenMemberComponent& Member);
    void Leave(const ULimenMemberComponent& Member);
    limen::game::Perception& GetPerception();

protected:
    virtual bool DoesSupportWorldType(const EWorldType::Type WorldType) const override;

private:
    ULimenMemberComponent* Find(int64 Id) const;
    void UpdateLevels();
    void AddLights(limen::game::Snapshot& Snapshot);
    void Deliver(const limen::game::Report& Report);

    TPimplPtr<limen::game::Perception> Perception;
    TMap<int64, TWeakObjectPtr<ULimenMemberComponent>> Members;
    TMap<FString, TWeakObjectPtr<ULevel>> Levels;
    TMap<int64, TWeakObjectPtr<ULightComponent>> Lights;
    double UntilLightSearchSeconds = 0;
    FString LastError;
};
