//! The table of commands, which feeds the reader, its messages and the reference manual.

use std::fmt::Write;

pub struct Description {
    pub command: Command,
    pub keyword: &'static str,
    /// Lower-case names are numbers; anything else is a word.
    pub arguments: &'static str,
    meaning: &'static str,
    /// How many numbers the arguments are, if they are always that many numbers and nothing else.
    pub numbers: Option<usize>,
}

const fn count_numbers(arguments: &str) -> Option<usize> {
    let (bytes, mut index, mut count) = (arguments.as_bytes(), 0, !arguments.is_empty() as usize);
    while index < bytes.len() {
        match bytes[index] {
            b' ' => count += 1,
            b'a'..=b'z' | b'0'..=b'9' => {}
            _ => return None,
        }
        index += 1;
    }
    Some(count)
}

macro_rules! commands {
    ($($command:ident $keyword:literal $arguments:literal $meaning:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($command),* }

        impl Command {
            /// Compiles to a few comparisons of whole words.
            #[inline]
            fn spelled_exactly(keyword: &[u8]) -> Option<Self> {
                $(if keyword == $keyword.as_bytes() { return Some(Self::$command); })*
                None
            }
        }

        static COMMANDS: &[Description] = &[$(Description {
            command: Command::$command,
            keyword: $keyword,
            arguments: $arguments,
            meaning: $meaning,
            numbers: count_numbers($arguments),
        }),*];
    };
}

commands! {
    Size "size" "width height" "The image's size in pixels. Required.",
    Output "output" "FILE" "The image to write, inside the working directory. With no extension, `.png` is added. Default: the scene's name with `.png`.",
    Camera "camera" "fromx fromy fromz atx aty atz upx upy upz fovy" "The eye, the point that it looks at, the up direction and the vertical field of view in degrees. `camera auto [AZIMUTH ELEVATION]` frames everything instead. One or the other is required.",
    MaxDepth "maxdepth" "n" "Bounces after the first hit or, for the path tracer, surfaces that light may scatter from. -1 is as many as still show. Default: 5.",
    Sphere "sphere" "x y z radius" "A sphere, or an ellipsoid under a non-uniform transform. The radius's sign is ignored.",
    MaxVerts "maxverts" "n" "Accepted and ignored.",
    MaxVertNorms "maxvertnorms" "n" "Accepted and ignored.",
    Vertex "vertex" "x y z" "Adds to the list of vertices, which counts from 0.",
    Tri "tri" "a b c" "A triangle of three vertices, under the transform now in force. Counter-clockwise is the front.",
    VertexNormal "vertexnormal" "x y z nx ny nz" "Adds to a separate list of vertices with normals. A zero normal stands for the face's.",
    TriNormal "trinormal" "a b c" "A smoothly shaded triangle from that list.",
    Translate "translate" "x y z" "Moves later shapes. The transform written last applies first.",
    Scale "scale" "x y z" "Scales later shapes. A mirroring scale keeps a shape's outside outside.",
    Rotate "rotate" "x y z degrees" "Turns later shapes counter-clockwise about an axis.",
    PushTransform "pushTransform" "" "Saves the transform, but not the material.",
    PopTransform "popTransform" "" "Restores the transform saved last.",
    Point "point" "x y z r g b" "A point light, with the attenuation now in force. Lights ignore transforms.",
    Directional "directional" "x y z r g b" "A distant light. The vector points towards it.",
    Attenuation "attenuation" "constant linear quadratic" "Divides later point lights by a polynomial in the distance. Default: 1 0 0.",
    Ambient "ambient" "r g b" "Colour seen whether or not light arrives. Default: 0.2 0.2 0.2.",
    Emission "emission" "r g b" "Light given off. Default: 0 0 0.",
    Diffuse "diffuse" "r g b" "Matt reflection. Default: 0 0 0.",
    Specular "specular" "r g b" "Highlights and mirror reflection. Default: 0 0 0.",
    Shininess "shininess" "exponent" "The tightness of highlights. Default: 0.",

    Plane "plane" "x y z nx ny nz" "An endless plane through a point, facing along a normal. In a combination it is everything behind it.",
    Disk "disk" "x y z nx ny nz radius" "A flat disk, from its centre and normal.",
    Box "box" "x1 y1 z1 x2 y2 z2" "A box between two opposite corners.",
    Cylinder "cylinder" "x1 y1 z1 x2 y2 z2 radius" "A capped cylinder between the centres of its ends.",
    Cone "cone" "x1 y1 z1 x2 y2 z2 radius" "A capped cone from the centre of its base to its tip.",
    VertexColor "vertexcolor" "x y z r g b" "Like `vertex`, with a colour that is blended across each `tri` and multiplies `ambient` and `diffuse`.",
    Mesh "mesh" "FILE [repaint]" "Loads an OBJ, PLY, STL, 3MF, glTF or GLB file. With `repaint`, the material in force replaces the file's own.",
    Pose "pose" "SECONDS [CLIP]" "Later `mesh` lines take the model as it stands at that time of its first, or the named or numbered, animation. `pose none` ends this.",
    Variant "variant" "NAME" "Later `mesh` lines take the materials of this variant of the model. `variant none` ends this.",
    Include "include" "FILE" "Carries out another file's lines here.",
    Object "object" "NAME" "Sets aside the shapes up to `end`. They start with no transform, and changes inside do not outlast the block.",
    Instance "instance" "NAME [repaint]" "Places an object. With `repaint`, the material in force replaces its own.",
    Union "union" "" "One solid of everything inside any of the shapes up to `end`.",
    Intersection "intersection" "" "One solid of what is inside all of them.",
    Difference "difference" "" "The first of them, less the others.",
    End "end" "" "Closes an `object`, a combination or a `repeat`.",

    Mirror "mirror" "r g b" "Mirror reflection, apart from highlights. Default: `specular` for the ray tracer, and none for the other integrators.",
    Highlight "highlight" "blinn|phong" "The shape of highlights. Default: `blinn`.",
    TwoSided "twosided" "on|off" "Turns normals to face the viewer. Default: `off`, but always on for a `mesh`.",
    Transmission "transmission" "r g b" "What passes through the surface. Default: none, but all for `brdf glass`.",
    Ior "ior" "index" "The index of refraction. Default: 1.5.",
    Texture "texture" "[diffuse] FILE|checker [N [r g b r g b]]|mandelbrot [ITERATIONS]|none" "An image or a pattern, in place of `ambient`. With `diffuse`, it multiplies both `diffuse` and `ambient` instead.",
    TextureCoord "textureCoord" "u v" "Adds to the list of texture coordinates, which counts from 0. v runs upwards.",
    TexturedTri "texturedTri" "v0 t0 v1 t1 v2 t2" "A triangle of three vertices, each with its texture coordinates.",
    Spot "spot" "x y z atx aty atz r g b inner outer" "A point light aimed at a point. It fades between `inner` and `outer` degrees from its axis.",
    QuadLight "quadLight" "x y z abx aby abz acx acy acz r g b" "A glowing parallelogram from a corner and two edges. It shines towards ac x ab, and casts soft shadows.",
    LightSamples "lightsamples" "n" "Samples on each light that has an area, at each hit. Default: 1.",
    LightStratify "lightstratify" "on|off" "Spreads those samples evenly. Default: `on`.",
    Background "background" "r g b" "What rays that hit nothing see. It multiplies an `environment`. Default: black.",
    Environment "environment" "FILE|studio" "An HDR, EXR or other map of longitude and latitude for the background; or soft boxes and a backdrop.",
    Sky "sky" "AZIMUTH ELEVATION [TURBIDITY]" "A sun at those angles and a clear sky, as the environment. Turbidity runs from 2 to 10. Default: 2.5.",
    TurnEnvironment "turnenvironment" "degrees" "Turns the environment about y. Default: 0.",
    Backdrop "backdrop" "r g b" "What the camera sees in place of the environment.",
    Floor "floor" "y" "An unseen, level floor that shows only the environment's shadows.",
    Projection "projection" "perspective|orthographic HEIGHT|fisheye H V" "Parallel rays from a window of that height, or a map that spans H by V degrees. Default: `perspective`.",
    Lens "lens" "RADIUS [FOCUS]" "Depth of field. The default focus is the point that the camera looks at.",
    Spp "spp" "n" "Samples in each pixel. Default: 1, or one for each cell of a `sampler`'s grid.",
    Sampler "sampler" "center|random|stratified|jittered|halfjittered|nrooks|multijittered|sobol [N M]" "Where they lie, on a grid of N by M or else the squarest one. Default: `center` for one sample, and `sobol` for more.",
    Shading "shading" "flat|diffuse|specular|shadows|reflection|refraction" "How much of the ray tracer's formula is used; each adds to the last. Default: all of it.",
    Cartoon "cartoon" "levels" "Rounds each channel to one of that many levels; 0 is off.",
    Edges "edges" "width r g b" "Outlines objects and creases, that many pixels wide; 0 is off.",
    ToneMap "tonemap" "neutral|agx|ward|reinhard|none [LMAX]" "Tone reproduction. For `ward` and `reinhard`, a value of 1 is LMAX nits. Default: `none`, and 100.",
    Gamma "gamma" "g" "Raises each channel to 1/g in 8-bit images. `gamma srgb` is the exact sRGB curve. Default: 1.",
    Exposure "exposure" "stops" "Doubles the light in 8-bit images for each stop. Default: 0.",

    Integrator "integrator" "raytracer|analyticdirect|direct|pathtracer" "How light is followed. Default: `raytracer`.",
    NextEventEstimation "nexteventestimation" "on|off|mis" "Whether the path tracer aims at lights. Default: `mis`.",
    ImportanceSampling "importancesampling" "hemisphere|cosine|brdf" "How it chooses bounces. Default: `brdf`.",
    RussianRoulette "russianroulette" "on|off" "Whether it ends paths at random, by their weight. Default: only dim ones.",
    Noise "noise" "target" "Stops sampling each tile once its error is below that share of white; 0 is off.",
    Clamp "clamp" "radiance" "Limits indirect light, which takes away fireflies and some energy; 0 is off.",
    Denoise "denoise" "on|filter|off" "Takes the grain out with Open Image Denoise, or with the built-in filter. Default: `off`.",
    Brdf "brdf" "phong|ggx|metal|glass|gltf" "How a surface scatters light. Default: `phong`.",
    Roughness "roughness" "alpha" "The microfacets' alpha. Default: 1, but 0 for metal and glass.",
    Metallic "metallic" "share" "How much of a `brdf gltf` surface is metal. Default: 0.",
    Clearness "clearness" "SHARE" "How much of the rest is clear, and tinted by `diffuse`. Default: 0.",
    Reflectance "reflectance" "FACTOR [r g b]" "Scales and tints what the part that is not metal reflects. Default: 1.",
    Clearcoat "clearcoat" "SHARE [ALPHA]" "A coat of lacquer over `brdf gltf`, smooth by default.",
    Sheen "sheen" "r g b [ALPHA]" "Fibres over `brdf gltf`, as on velvet. Their default alpha is 0.25.",
    Anisotropy "anisotropy" "STRENGTH [DEGREES]" "Stretches `brdf gltf`'s highlights along u, or at that angle towards v.",
    Iridescence "iridescence" "SHARE [IOR [THICKNESS [THINNEST]]]" "A thin film over `brdf gltf`, in nanometres. A `thickness` map runs from THINNEST up. Default: 1.3, 400 and 100.",
    Opacity "opacity" "SHARE [CUTOFF]" "The share of rays that meet the surface. With CUTOFF, it is whole where its opacity reaches that, and absent elsewhere. Default: 1.",
    SingleSided "singlesided" "on|off" "Lets the camera see through the backs of triangles. Default: `off`.",
    CameraOnly "cameraonly" "on|off" "Lets every ray but the camera's pass, as a sky dome should. Default: `off`.",
    Unlit "unlit" "on|off" "Shows `diffuse` as it is, under any light. Default: `off`.",
    ThinWalled "thinwalled" "on|off" "Lets light through a clear surface unbent, as through a pane. Default: `off`.",
    Absorption "absorption" "r g b [DISTANCE]" "What is left of white light after DISTANCE inside a clear solid. Default: 1 1 1, and 1.",
    Map "map" "SLOT [OPTIONS] SOURCE" "Puts any source that `texture` takes in one of the material's slots, and leaves the others.",

    Let "let" "NAME VALUE" "Names the value of an expression.",
    Repeat "repeat" "N [NAME]" "Carries out the lines up to `end` N times, with NAME counting from 0.",
    Frames "frames" "N [FPS]" "Makes the scene an animation. Default: 30 frames a second.",
    Shutter "shutter" "FRACTION [STEPS]" "Motion blur over that share of each frame, from STEPS moments. Default: 8 steps.",
}

impl Command {
    pub fn named(keyword: &[u8]) -> Option<Self> {
        Self::spelled_exactly(keyword).or_else(|| {
            let found = COMMANDS.iter().find(|known| known.keyword.as_bytes().eq_ignore_ascii_case(keyword));
            found.map(|known| known.command)
        })
    }

    /// The keyword that a misspelt one was probably meant to be.
    pub fn nearest_keyword(word: &str) -> Option<&'static str> {
        let word = word.to_lowercase();
        let likeness = |keyword: &str| strsim::normalized_damerau_levenshtein(&keyword.to_lowercase(), &word);
        let scored = COMMANDS.iter().map(|known| (likeness(known.keyword), known.keyword));
        scored.filter(|&(score, _)| score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }

    pub fn description(self) -> &'static Description {
        &COMMANDS[self as usize]
    }

    pub fn usage(self) -> String {
        let Description { keyword, arguments, .. } = self.description();
        format!("{keyword} {arguments}").trim_end().to_owned()
    }
}

/// Every command of the scene language, as a Markdown table.
pub fn command_reference() -> String {
    let mut table = "| Command | Meaning |\n|---|---|\n".to_owned();
    for known in COMMANDS {
        let usage = known.command.usage().replace('|', "\\|");
        writeln!(table, "| `{usage}` | {} |", known.meaning).expect("strings take any text");
    }
    table
}
