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
    Camera "camera" "fromx fromy fromz atx aty atz upx upy upz fovy" "The eye, the point that it looks at, the up direction and the vertical field of view in degrees. Required.",
    MaxDepth "maxdepth" "n" "Bounces after the first hit; -1 is as many as still show. Default: 5.",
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
