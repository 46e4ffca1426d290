//! The one list of unary calls, from which the server, its JSON routes and the clients are made.

use limen_core::reflect::Record;
use limen_core::{Engine, Frame, PerceiveRequest, PerceiveResponse, PlacedScene, Result};

use crate::wire::Wire;

/// One call of the service, in all its forms.
pub trait Call: 'static {
    /// Its gRPC path.
    const PATH: &'static str;
    /// What the core is asked.
    type Request: Record + Clone + Wire<Self::WireRequest> + Send + Sync;
    /// What the core answers.
    type Response: Record + Wire<Self::WireResponse> + Send;
    /// The request on the wire.
    type WireRequest: prost::Message + Default + 'static;
    /// The answer on the wire.
    type WireResponse: prost::Message + Default + serde::Serialize + 'static;

    /// Answers it in this process.
    fn run(engine: &Engine, request: &Self::Request) -> Result<Self::Response>;

    /// The same, but if this is Perceive, `perceive` answers it.
    fn run_with(
        engine: &Engine,
        request: &Self::Request,
        perceive: &dyn Fn(&PerceiveRequest) -> Result<PerceiveResponse>,
    ) -> Result<Self::Response>;

    /// The scenes that a request names, and their frame.
    fn scenes(_request: &mut Self::Request) -> (Frame, &mut [PlacedScene]) {
        (Frame::Ros, &mut [])
    }
}

/// Hands `$consumer` a line for each call: `Name method(core request, wire request) -> response`,
/// and the field that holds its scenes, if it has one.
#[macro_export]
macro_rules! each_call {
    ($consumer:ident) => {
        $consumer! {
            Hear hear(HearRequest, HearRequest) -> HearResponse, scenes;
            See see(SeeRequest, SeeRequest) -> SeeResponse, scenes;
            Localize localize(HearRequest, LocalizeRequest) -> LocalizeResponse, scenes;
            LocalizeAudio localize_audio(LocalizeAudioRequest, LocalizeAudioRequest) -> LocalizeAudioResponse;
            Categorize categorize(CategorizeRequest, CategorizeRequest) -> CategorizeResponse;
            Remember remember(RememberRequest, RememberRequest) -> RememberResponse;
            Perceive perceive(PerceiveRequest, PerceiveRequest) -> PerceiveResponse, scenes;
            Why why(WhyRequest, WhyRequest) -> WhyResponse, tick;
            Steer steer(SteerRequest, SteerRequest) -> SteerResponse, scenes;
            EditState edit_state(EditStateRequest, EditStateRequest) -> EditStateResponse;
            Auralize auralize(AuralizeRequest, AuralizeRequest) -> AuralizeResponse, scenes;
            LoadScene load_scene(LoadSceneRequest, LoadSceneRequest) -> LoadSceneResponse;
            LineOfSight line_of_sight(LineOfSightRequest, LineOfSightRequest) -> LineOfSightResponse, scenes;
            LightAt light_at(LightAtRequest, LightAtRequest) -> LightAtResponse, scenes;
            GroundAt ground_at(GroundAtRequest, GroundAtRequest) -> GroundAtResponse, scenes;
            Prepare prepare(PrepareRequest, PrepareRequest) -> PrepareResponse, scenes;
            MeasureSpectrum measure_spectrum(MeasureSpectrumRequest, MeasureSpectrumRequest) -> MeasureSpectrumResponse;
        }
    };
}

/// A type for each call.
pub mod call {
    use super::{Call, Engine, Frame, PerceiveRequest, PerceiveResponse, PlacedScene, Result};

    macro_rules! scenes_in {
        ($request:ident.scenes) => {
            ($request.frame, &mut $request.scenes)
        };
        ($request:ident.tick) => {
            ($request.tick.frame, &mut $request.tick.scenes)
        };
    }

    macro_rules! either {
        (perceive, $if_perceive:expr, $otherwise:expr) => {
            $if_perceive
        };
        ($method:ident, $if_perceive:expr, $otherwise:expr) => {
            $otherwise
        };
    }

    macro_rules! define {
        ($($name:ident $method:ident($request:ident, $wire:ident) -> $response:ident $(, $scenes:ident)?;)*) => {$(
            #[doc = concat!("[`Engine::", stringify!($method), "`].")]
            pub struct $name;

            impl Call for $name {
                const PATH: &'static str = concat!("/limen.v1.Perception/", stringify!($name));
                type Request = limen_core::$request;
                type Response = limen_core::$response;
                type WireRequest = crate::v1::$wire;
                type WireResponse = crate::v1::$response;

                fn run(engine: &Engine, request: &Self::Request) -> Result<Self::Response> {
                    engine.$method(request)
                }

                fn run_with(
                    _engine: &Engine,
                    request: &Self::Request,
                    _perceive: &dyn Fn(&PerceiveRequest) -> Result<PerceiveResponse>,
                ) -> Result<Self::Response> {
                    either!($method, _perceive(request), _engine.$method(request))
                }

                $(fn scenes(request: &mut Self::Request) -> (Frame, &mut [PlacedScene]) {
                    scenes_in!(request.$scenes)
                })?
            }
        )*};
    }

    each_call!(define);
}
