//! How a scene is to be pictured.

use super::camera::Camera;
use super::choices::choices;
use super::curve::Curve;
use super::limits;
use glam::Vec3;
use octaray_core::{InvalidScene, require};

choices! {
    /// How light is followed through the scene.
    Integrator {
        /// Lights, shadows, mirrors and glass, after Whitted.
        #[default]
        RayTracer = "raytracer",
        /// Lambert's closed form for quad lights, with no shadows.
        AnalyticDirect = "analyticdirect",
        /// Light that reaches the first hit straight from a light.
        Direct = "direct",
        /// Global illumination.
        PathTracer = "pathtracer",
    }
}

choices! {
    /// How samples are placed in a pixel.
    Pattern {
        /// All at the centre.
        Center = "center",
        /// Independently.
        Random = "random",
        /// At the centres of a grid's cells.
        Stratified = "stratified",
        /// One anywhere in each cell.
        Jittered = "jittered",
        /// One in the middle half of each cell.
        HalfJittered = "halfjittered",
        /// One in each of as many rows and columns as there are samples.
        NRooks = "nrooks",
        /// Both jittered and N-rooks.
        MultiJittered = "multijittered",
        /// Sobol's sequence with Owen's scrambling.
        #[default]
        Sobol = "sobol",
    }
}

choices! {
    /// How much of the classic formula is used. Each level adds to the one before.
    Shading {
        /// Ambient and emitted light.
        Flat = "flat",
        /// Matt reflection of the lights.
        Diffuse = "diffuse",
        /// Highlights.
        Specular = "specular",
        /// Shadows.
        Shadows = "shadows",
        /// Mirrors.
        Reflection = "reflection",
        /// Transparency.
        #[default]
        Refraction = "refraction",
    }
}

choices! {
    /// How the path tracer finds lights.
    LightSampling {
        /// By chance alone.
        Off = "off",
        /// By aiming at them.
        On = "on",
        /// By both, with multiple importance sampling.
        #[default]
        Multiple = "mis",
    }
}

choices! {
    /// How the path tracer chooses a bounce's direction.
    BounceSampling {
        /// Uniformly.
        Hemisphere = "hemisphere",
        /// In proportion to the cosine.
        Cosine = "cosine",
        /// In proportion to the material's reflection.
        #[default]
        Brdf = "brdf",
    }
}

choices! {
    /// A tone reproduction operator.
    ToneOperator {
        /// Ward's scale factor, which keeps contrast.
        #[default]
        Ward = "ward",
        /// Reinhard's curve, which keeps highlights.
        Reinhard = "reinhard",
        /// Khronos' PBR Neutral, which keeps colours as they are up to a soft shoulder.
        Neutral = "neutral",
        /// Sobotka's AgX, which fades bright colours to white as film does.
        Agx = "agx",
    }
}

choices! {
    /// What takes the grain out of a finished picture.
    Denoiser {
        /// Nothing.
        #[default]
        Off = "off",
        /// Our own filter, which is quick, and suits light grain.
        Filter = "filter",
        /// Intel's Open Image Denoise 2, which must be installed.
        OpenImageDenoise = "on",
    }
}

choices! {
    /// What an image shows: the picture, or an arbitrary output variable (AOV).
    Pass {
        /// The picture.
        #[default]
        Colour = "color",
        /// The distance to the first hit.
        Depth = "depth",
        /// The shading normal there.
        Normal = "normal",
        /// The surface's own colour.
        Albedo = "albedo",
        /// A number for each object, from 1.
        ObjectId = "id",
        /// The nodes and leaves that the camera ray visits.
        Cost = "cost",
    }
}

impl Pass {
    /// An average of depths or ids would mean nothing.
    pub(crate) fn is_averaged(self) -> bool {
        !matches!(self, Self::Depth | Self::ObjectId | Self::Cost)
    }
}

/// Outlines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edges {
    /// In pixels.
    pub width: f32,
    /// Their colour.
    pub colour: Vec3,
}

/// How a scene is to be pictured. A [`World`](crate::World) can be rendered with any view.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// Where the picture is taken from.
    pub camera: Camera,
    /// How light is followed.
    pub integrator: Integrator,
    /// Bounces after the first hit or, for the path tracer, surfaces that light may scatter from.
    /// `None` follows as many as still show.
    pub max_depth: Option<u32>,
    /// Samples in each pixel.
    pub samples: u32,
    /// How they are placed. With `None`, one sample is at the centre and more follow Sobol.
    pub pattern: Option<Pattern>,
    /// The columns and rows of a pattern's grid. `None` is the squarest with a cell for each sample.
    pub grid: Option<[u32; 2]>,
    /// Chooses the random numbers.
    pub seed: u32,
    /// Samples on each light that has an area, at each hit.
    pub light_samples: u32,
    /// Whether those are spread evenly.
    pub stratify_lights: bool,
    /// How the path tracer finds lights.
    pub light_sampling: LightSampling,
    /// How the path tracer bounces.
    pub bounce_sampling: BounceSampling,
    /// Whether dim paths end at random. `None` ends only those that are not worth their time.
    pub russian_roulette: Option<bool>,
    /// How much of the classic formula is used.
    pub shading: Shading,
    /// Rounds each channel to one of this many levels.
    pub cartoon: Option<u32>,
    /// Outlines objects and creases.
    pub edges: Option<Edges>,
    /// Each tile takes no more samples once its error is below this, as a share of white.
    pub noise: Option<f32>,
    /// The most that indirect light may add to a sample at once.
    pub clamp: Option<f32>,
    /// What takes the grain out.
    pub denoiser: Denoiser,
    /// Stops by which 8-bit images are brightened.
    pub exposure: f32,
    /// A tone operator, and the luminance that a value of 1 stands for in Ward's and Reinhard's.
    pub tone_map: Option<(ToneOperator, f32)>,
    /// 8-bit images raise each channel to one over this.
    pub gamma: f32,
    /// Whether they take the sRGB curve instead.
    pub srgb: bool,
    /// Leaves the background out, and gives the image an alpha channel.
    pub transparent: bool,
    /// What the image shows.
    pub pass: Pass,
    /// More passes, which a linear image carries as layers for an EXR file. Any but `color` and `cost` will do.
    pub layers: Vec<Pass>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            size: [640, 480],
            camera: Camera::default(),
            integrator: Integrator::default(),
            max_depth: Some(5),
            samples: 1,
            pattern: None,
            grid: None,
            seed: 0,
            light_samples: 1,
            stratify_lights: true,
            light_sampling: LightSampling::default(),
            bounce_sampling: BounceSampling::default(),
            russian_roulette: None,
            shading: Shading::default(),
            cartoon: None,
            edges: None,
            noise: None,
            clamp: None,
            denoiser: Denoiser::Off,
            exposure: 0.0,
            tone_map: None,
            gamma: 1.0,
            srgb: false,
            transparent: false,
            pass: Pass::default(),
            layers: Vec::new(),
        }
    }
}

impl View {
    /// Checks the view against the [`limits`].
    pub fn validate(&self) -> Result<(), InvalidScene> {
        limits::check_size(self.size.map(f64::from))?;
        limits::check_depth(self.max_depth.map_or(-1.0, f64::from))?;
        let cells = self.grid.map_or(1.0, |[columns, rows]| f64::from(columns) * f64::from(rows));
        limits::check_count("the number of samples", self.samples.into(), 1, limits::SAMPLES)?;
        limits::check_count("the number of cells", cells, 1, limits::SAMPLES)?;
        limits::check_count("lightsamples", self.light_samples.into(), 1, limits::LIGHT_SAMPLES)?;
        limits::check_count("the number of levels", self.cartoon.unwrap_or(2).into(), 2, 256)?;
        require!((0.01..=100.0).contains(&self.gamma), "gamma must be between 0.01 and 100");
        require!(
            self.edges
                .is_none_or(|edges| edges.width > 0.0 && edges.width <= 100.0 && edges.colour.is_finite()),
            "an edge's width must be above 0 and at most 100 pixels"
        );
        require!(
            self.tone_map.is_none_or(|(_, luminance)| (1e-6..=1e12).contains(&luminance)),
            "the luminance must be between 1e-6 and 1e12"
        );
        require!(self.exposure.abs() <= 64.0, "the exposure must be between -64 and 64 stops");
        require!(
            self.noise.is_none_or(|noise| noise > 0.0 && noise <= 1.0),
            "the noise must be above 0 and at most 1"
        );
        require!(self.clamp.is_none_or(|most| most > 0.0), "the clamp must be above 0");
        if !self.layers.is_empty() {
            let all: Vec<_> = [&self.pass].into_iter().chain(&self.layers).collect();
            require!(!all.contains(&&Pass::Cost), "`cost` cannot be combined with other passes");
            for (index, pass) in all.iter().enumerate() {
                require!(!all[..index].contains(pass), "`{pass}` is asked for twice");
            }
            require!(
                self.pass.is_averaged() && !self.layers.contains(&Pass::Colour),
                "several passes must begin with `color` or, without that, with `albedo` or `normal`"
            );
        }
        self.camera.validate()
    }

    pub(crate) fn curve(&self) -> Curve {
        if self.srgb { Curve::Srgb } else { Curve::power(self.gamma) }
    }

    /// Whether bytes are simply proportional to light.
    pub(crate) fn has_plain_tone(&self) -> bool {
        self.curve() == Curve::LINEAR && self.tone_map.is_none() && self.exposure == 0.0
    }

    /// The denoiser that applies. Passes other than the picture are left alone.
    pub(crate) fn denoiser(&self) -> Denoiser {
        if self.pass == Pass::Colour { self.denoiser } else { Denoiser::Off }
    }

    /// The error at which a tile stops, where that applies.
    pub(crate) fn noise_target(&self) -> Option<f32> {
        self.noise.filter(|_| self.pass == Pass::Colour)
    }

    /// The samples that a pixel really takes.
    pub fn samples_taken(&self) -> u32 {
        if self.pass.is_averaged() { self.samples } else { 1 }
    }
}
