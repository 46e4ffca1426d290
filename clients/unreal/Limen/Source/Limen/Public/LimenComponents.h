#pragma once

#include "Components/SceneComponent.h"
#include "CoreMinimal.h"
#include "LimenTypes.h"

#include "LimenComponents.generated.h"

namespace limen::game
{
struct Mind;
struct Snapshot;
struct Sound;
}

DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(FLimenEventSignature, const FLimenEvent&, Event);

/** A component that is part of the world while it is in play and active. */
UCLASS(Abstract, BlueprintType)
class LIMEN_API ULimenMemberComponent : public USceneComponent
{
    GENERATED_BODY()

public:
    ULimenMemberComponent();

    /** Unique among all Limen components. At 0 it follows from the component's path, which suits saved games. */
    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Limen")
    int64 Id = 0;

    /** A JSON object with further fields of its message in the schema. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "Limen", meta = (MultiLine = true))
    FString Settings;

    /** Gives an id to what is spawned, if a saved game must still know it. */
    UFUNCTION(BlueprintCallable, Category = "Limen")
    void SetId(int64 NewId);

    virtual void BeginPlay() override;
    virtual void EndPlay(const EEndPlayReason::Type Reason) override;
    virtual void Describe(limen::game::Snapshot& Snapshot) const {}
};

/** Something that agents can see: a box that stands on this component. A hidden actor is not seen. */
UCLASS(ClassGroup = AI, meta = (BlueprintSpawnableComponent))
class LIMEN_API ULimenPerceivableComponent : public ULimenMemberComponent
{
    GENERATED_BODY()

public:
    /** What an agent takes it for once it is recognised. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    FString Kind;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    FString Team;

    /** In centimetres, along the component's axes. Lower it to crouch. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    FVector Size = FVector(30, 50, 180);

    /** Give the player 1, so that agents watch for it at every tick and remember it longer. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    double Priority = 0;

    /** Keeps Illuminance up to date, for a light gem. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    bool bMeasuresLight = false;

    /** The light on its middle, in lux. */
    UPROPERTY(VisibleInstanceOnly, BlueprintReadOnly, Transient, Category = "Limen")
    double Illuminance = 0;

    virtual void Describe(limen::game::Snapshot& Snapshot) const override;
};

/** Something that agents can hear, which faces along this component's X. It plays no audio. */
UCLASS(ClassGroup = AI, meta = (BlueprintSpawnableComponent))
class LIMEN_API ULimenSoundComponent : public ULimenMemberComponent
{
    GENERATED_BODY()

public:
    /** Such as footstep, sneak_on_wood or shout. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    FString Preset = TEXT("footstep");

    /** In dB SPL at 1 m. 0 keeps the preset's. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    double Level = 0;

    /** Of each Play, in seconds. 0 keeps the preset's, or is 0.5 for one that has none. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    double Duration = 0;

    /** How much quieter it is straight behind, in dB. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    double Directivity = 0;

    /** Sounds for as long as it is active, like a generator. Otherwise call Play. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    bool bSteady = false;

    /** What an agent takes it for once it is noticed. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    FString Kind;

    /** Sounds once, now. An agent does not hear the sounds of its own actor. */
    UFUNCTION(BlueprintCallable, Category = "Limen")
    void Play();

    virtual void Describe(limen::game::Snapshot& Snapshot) const override;

private:
    limen::game::Sound Row() const;
};

/** A door, or anything else that moves and blocks sight and sound: a box with this component as its middle. */
UCLASS(ClassGroup = AI, meta = (BlueprintSpawnableComponent))
class LIMEN_API ULimenBoxComponent : public ULimenMemberComponent
{
    GENERATED_BODY()

public:
    /** In centimetres, along the component's axes. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    FVector Size = FVector(5, 100, 200);

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    FString Material = TEXT("wood_door");

    virtual void Describe(limen::game::Snapshot& Snapshot) const override;
};

/** Eyes and ears. Put it at eye height, facing as the body does. Its actor's perceivable is its body. */
UCLASS(ClassGroup = AI, meta = (BlueprintSpawnableComponent))
class LIMEN_API ULimenAgentComponent : public ULimenMemberComponent
{
    GENERATED_BODY()

public:
    /** Agents of one team tell each other what they perceive. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    FString Team;

    /** It tells them by voice, which walls can stop, and not by radio. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    bool bSharesByVoice = false;

    /** Centimetres (X) and seconds (Y): how long it takes to notice a person whom it looks at by day. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    TArray<FVector2D> NoticeCurve;

    /** Keeps Suspicion, and raises the events of that. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    bool bSuspicious = false;

    /** The actors whose absence it notices. Each needs a perceivable, and stays expected once it is destroyed. */
    UPROPERTY(EditInstanceOnly, BlueprintReadWrite, Category = "Limen")
    TArray<TObjectPtr<AActor>> Expect;

    /** In degrees, both sides together. 0 is a person's 200. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    double FieldOfView = 0;

    /** Scales its errors in placing sounds. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    double LocalizationError = 1;

    /** The seconds between its looks, which spreads the work. 0 looks at every tick. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Limen")
    double Refresh = 0.2;

    /** A JSON object with further fields of its TaskSpec. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, AdvancedDisplay, Category = "Limen", meta = (MultiLine = true))
    FString Task;

    /** If it is set, it is given HeadRotation at each frame. This component must not be attached to it. */
    UPROPERTY(BlueprintReadWrite, Category = "Limen")
    TObjectPtr<USceneComponent> Head;

    /** Where its head points in the world, smoothed between ticks, for an animation Blueprint. */
    UPROPERTY(BlueprintReadOnly, Transient, Category = "Limen")
    FRotator HeadRotation = FRotator::ZeroRotator;

    /** Where its eyes point. It is zero before its first tick. */
    UPROPERTY(BlueprintReadOnly, Transient, Category = "Limen")
    FVector Gaze = FVector::ZeroVector;

    /** Where its body must face for that. */
    UPROPERTY(BlueprintReadOnly, Transient, Category = "Limen")
    FVector Facing = FVector::ZeroVector;

    /** The point that it attends to. */
    UPROPERTY(BlueprintReadOnly, Transient, Category = "Limen")
    FVector Focus = FVector::ZeroVector;

    /** From 0 to 1. */
    UPROPERTY(VisibleInstanceOnly, BlueprintReadOnly, Transient, Category = "Limen")
    double Suspicion = 0;

    /** Where it would search. */
    UPROPERTY(BlueprintReadOnly, Transient, Category = "Limen")
    FVector SuspectedPlace = FVector::ZeroVector;

    /** It needs the subsystem's bWithBeliefs. */
    UPROPERTY(BlueprintReadOnly, Transient, Category = "Limen")
    TArray<FLimenBelief> Beliefs;

    /** Every event. */
    UPROPERTY(BlueprintAssignable, Category = "Limen")
    FLimenEventSignature OnPerceived;

    UPROPERTY(BlueprintAssignable, Category = "Limen")
    FLimenEventSignature OnNoticed;

    UPROPERTY(BlueprintAssignable, Category = "Limen")
    FLimenEventSignature OnLost;

    UPROPERTY(BlueprintAssignable, Category = "Limen")
    FLimenEventSignature OnHeard;

    /** An actor in Expect is not where it was. */
    UPROPERTY(BlueprintAssignable, Category = "Limen")
    FLimenEventSignature OnMissed;

    /** The event's kind is Suspicious, Alerted or Calmed, and its position is where to search. */
    UPROPERTY(BlueprintAssignable, Category = "Limen")
    FLimenEventSignature OnAlertChanged;

    /** From 0 to 1, for a stealth meter. At 1 the thing is noticed. */
    UFUNCTION(BlueprintPure, Category = "Limen")
    double AwarenessOf(const ULimenPerceivableComponent* Thing) const;

    virtual void Describe(limen::game::Snapshot& Snapshot) const override;
    void Receive(const limen::game::Mind& Mind);
    void Raise(const FLimenEvent& Event);
    void TurnHead(float Seconds);
    void DrawMind() const;

private:
    TMap<int64, double> Awareness;
    FVector HeadDirection = FVector::ZeroVector;
    // For each entry of Expect. The ids outlast the actors, since a thing that is stolen may be destroyed.
    mutable TArray<int64> ExpectedIds;
};
