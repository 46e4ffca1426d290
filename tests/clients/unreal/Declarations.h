// Declarations of as much of Unreal 5.4 as the plugin uses, so that it compiles here. None of it runs.
#pragma once

#include <cstdint>
#include <type_traits>

using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned;
using TCHAR = char16_t;

#define TEXT(text) u##text
#define TCHAR_TO_UTF8(text) Utf8Of(text)
#define UTF8_TO_TCHAR(text) WideOf(text)
#define LIMEN_API
#define ENABLE_DRAW_DEBUG 1
#define UCLASS(...)
#define UENUM(...)
#define UFUNCTION(...)
#define UPROPERTY(...)
#define USTRUCT(...)
#define GENERATED_BODY()
#define IMPLEMENT_MODULE(...)
#define DEFINE_LOG_CATEGORY_STATIC(name, ...) extern int name
#define UE_LOG(category, verbosity, format, text) LogTo(category, format, text)
#define RETURN_QUICK_DECLARE_CYCLE_STAT(...) return {}
#define DECLARE_DYNAMIC_MULTICAST_DELEGATE_OneParam(name, type, parameter) struct name { void Broadcast(type parameter) const; }
// Unreal's macros with common names, which the logic must not use.
#define check(...) static_assert(false)
#define verify(...) static_assert(false)
#define ensure(...) static_assert(false)
#define PI 3.14159f

char* Utf8Of(const TCHAR*);
TCHAR* WideOf(const char*);
void LogTo(int, const TCHAR*, const TCHAR*);

template <class T> struct TArray {
    int32 Num() const;
    T& operator[](int32);
    const T& operator[](int32) const;
    const T* GetData() const;
    const T* begin() const;
    const T* end() const;
    T& AddDefaulted_GetRef();
    void SetNumZeroed(int32);
    void Reset();
};
template <class K, class V> struct TPair { K Key; V Value; };
template <class K, class V> struct TMap {
    struct TIterator {
        explicit operator bool() const;
        TIterator& operator++();
        const K& Key() const;
        V& Value() const;
        void RemoveCurrent();
    };
    V& Add(const K&, const V&);
    V FindRef(const K&) const;
    bool Contains(const K&) const;
    int32 Remove(const K&);
    void Reset();
    void GenerateValueArray(TArray<V>&) const;
    TIterator CreateIterator();
    const TPair<K, V>* begin() const;
    const TPair<K, V>* end() const;
};
template <class T> struct TObjectPtr { TObjectPtr(T* = nullptr); operator T*() const; T* operator->() const; };
template <class T> struct TWeakObjectPtr { TWeakObjectPtr(T* = nullptr); T* Get() const; };
template <class T> struct TRefCountPtr { operator T*() const; };
template <class T> struct TPimplPtr { explicit operator bool() const; T& operator*() const; T* operator->() const; void Reset(); };
template <class T, class Argument> TPimplPtr<T> MakePimpl(Argument&& Given) { T Made(Given); return {}; }
template <class T> struct TObjectRange { T** begin(); T** end(); };

struct FString {
    FString(const TCHAR* = nullptr);
    const TCHAR* operator*() const;
    bool operator==(const TCHAR*) const;
    bool operator!=(const FString&) const;
    bool IsEmpty() const;
    bool RemoveFromStart(const TCHAR*);
    FString ToLower() const;
};
struct FName { FString ToString() const; };
struct FDateTime { static FDateTime UtcNow(); FString ToString(const TCHAR* Format) const; };
struct FPaths { static FString ProjectSavedDir(); static FString Combine(const FString&, const FString&); };
struct IFileManager {
    static IFileManager& Get();
    bool MakeDirectory(const TCHAR* Path, bool Tree = false);
    FString ConvertToAbsolutePathForExternalAppForWrite(const TCHAR* Filename);
};

namespace Chaos { template <class T, int Count> struct TVector { T operator[](int32) const; }; }
struct FRotator { static const FRotator ZeroRotator; };
struct FVector2D { double X, Y; };
struct FVector {
    static const FVector ZeroVector;
    double X, Y, Z;
    FVector(double, double, double);
    explicit FVector(const Chaos::TVector<float, 3>&);
    FVector operator+(const FVector&) const;
    FVector operator*(const FVector&) const;
    FVector operator*(double) const;
    FVector GetAbs() const;
    FRotator Rotation() const;
    bool IsZero() const;
};
struct FTransform { static const FTransform Identity; FVector TransformPosition(const FVector&) const; };
struct FBox { FVector Min, Max; };
struct FBoxSphereBounds { FBox GetBox() const; };
struct FColor { static const FColor Blue, Cyan, Green, Magenta, Red, Yellow; };
struct FMath {
    static double Max(double, double);
    static FRotator RInterpTo(const FRotator& Current, const FRotator& Target, float DeltaTime, float InterpSpeed);
};

class AActor;
class ULevel;
class UWorld;
class UObject {
public:
    virtual ~UObject();
    virtual UWorld* GetWorld() const;
    FString GetPathName() const;
    template <class T> bool IsA() const { return sizeof(T); }
};
bool IsValid(const UObject*);
template <class To, class From> std::conditional_t<std::is_const_v<From>, const To, To>* Cast(From* Object) {
    return static_cast<std::conditional_t<std::is_const_v<From>, const To, To>*>(Object);
}

namespace EEndPlayReason { enum Type { Destroyed }; }
namespace EComponentMobility { enum Type { Static, Stationary, Movable }; }
namespace EWorldType { enum Type { Game, PIE }; }
enum ECollisionChannel { ECC_Visibility };
enum ECollisionResponse { ECR_Block };
enum ECollisionTraceFlag { CTF_UseComplexAsSimple };

class UActorComponent : public UObject {
public:
    uint8 bAutoActivate : 1;
    TArray<FName> ComponentTags;
    AActor* GetOwner() const;
    bool HasBegunPlay() const;
    bool IsActive() const;
    bool IsRegistered() const;
    virtual void BeginPlay();
    virtual void EndPlay(const EEndPlayReason::Type EndPlayReason);
};
class USceneComponent : public UActorComponent {
public:
    // The header tool gives each class a Super. Those of the plugin that use it derive from this one.
    using Super = USceneComponent;
    FBoxSphereBounds Bounds;
    EComponentMobility::Type Mobility;
    FVector GetComponentLocation() const;
    FRotator GetComponentRotation() const;
    FVector GetComponentScale() const;
    const FTransform& GetComponentTransform() const;
    FVector GetForwardVector() const;
    FVector GetUpVector() const;
    virtual bool IsVisible() const;
    void SetWorldRotation(FRotator NewRotation);
};
class ULightComponent : public USceneComponent {
public:
    float Intensity;
    uint32 bAffectsWorld : 1;
    virtual float ComputeLightBrightness() const;
};
class UDirectionalLightComponent : public ULightComponent {};
class ULocalLightComponent : public ULightComponent {};
class URectLightComponent : public ULocalLightComponent {};
class USpotLightComponent : public ULocalLightComponent { public: float OuterConeAngle; };

namespace Chaos {
struct FTrimeshIndexBuffer {
    bool RequiresLargeIndices() const;
    const TArray<TVector<int32, 3>>& GetLargeIndexBuffer() const;
    const TArray<TVector<uint16, 3>>& GetSmallIndexBuffer() const;
};
struct FTriangleMeshImplicitObject {
    struct ParticlesType { uint32 Size() const; const TVector<float, 3>& GetX(int32 Index) const; };
    const ParticlesType& Particles() const;
    const FTrimeshIndexBuffer& Elements() const;
};
}
struct FKShapeElem { FTransform GetTransform() const; };
struct FKBoxElem : FKShapeElem { float X, Y, Z; };
struct FKSphereElem : FKShapeElem { float Radius; };
struct FKSphylElem : FKShapeElem { float Radius, Length; };
struct FKConvexElem : FKShapeElem { TArray<FVector> VertexData; TArray<int32> IndexData; TArray<int32> GetChaosConvexIndices() const; };
struct FKAggregateGeom {
    TArray<FKSphereElem> SphereElems;
    TArray<FKBoxElem> BoxElems;
    TArray<FKSphylElem> SphylElems;
    TArray<FKConvexElem> ConvexElems;
    int32 GetElementCount() const;
};
class UBodySetup : public UObject {
public:
    FKAggregateGeom AggGeom;
    TArray<TRefCountPtr<Chaos::FTriangleMeshImplicitObject>> TriMeshGeometries;
    ECollisionTraceFlag GetCollisionTraceFlag() const;
};
struct FHitResult { FHitResult(); FVector ImpactPoint; };
struct FCollisionQueryParams { FCollisionQueryParams(); };
class UPrimitiveComponent : public USceneComponent {
public:
    bool IsQueryCollisionEnabled() const;
    virtual ECollisionResponse GetCollisionResponseToChannel(ECollisionChannel Channel) const;
    virtual UBodySetup* GetBodySetup();
    virtual bool LineTraceComponent(FHitResult& OutHit, const FVector Start, const FVector End, const FCollisionQueryParams& Params);
};
class ULandscapeHeightfieldCollisionComponent : public UPrimitiveComponent {};
class UInstancedStaticMeshComponent : public UPrimitiveComponent {
public:
    int32 GetInstanceCount() const;
    bool GetInstanceTransform(int32 InstanceIndex, FTransform& OutInstanceTransform, bool bWorldSpace = false) const;
};

class AActor : public UObject {
public:
    TArray<FName> Tags;
    bool IsHidden() const;
    ULevel* GetLevel() const;
    template <class T> T* FindComponentByClass() const;
    template <class T> void GetComponents(TArray<T*>& OutComponents) const;
};
class ULevel : public UObject { public: TArray<TObjectPtr<AActor>> Actors; uint8 bIsVisible : 1; };
class UWorld : public UObject {
public:
    static FString RemovePIEPrefix(const FString& Source);
    const TArray<ULevel*>& GetLevels() const;
    template <class T> T* GetSubsystem() const;
};
struct TStatId {};
class UTickableWorldSubsystem : public UObject {
public:
    using Super = UTickableWorldSubsystem;
    virtual void Deinitialize();
    virtual void Tick(float DeltaTime);
    virtual TStatId GetStatId() const = 0;

protected:
    virtual bool DoesSupportWorldType(const EWorldType::Type WorldType) const;
};

void DrawDebugLine(const UWorld* InWorld, const FVector& LineStart, const FVector& LineEnd, const FColor& Color);
void DrawDebugSphere(const UWorld* InWorld, const FVector& Center, float Radius, int32 Segments, const FColor& Color);
