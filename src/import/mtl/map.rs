//! The lines that name a picture, such as `map_Kd -s 2 2 -clamp on old wood.png`.

use super::picture::Content;
use crate::image::Image;
use crate::input::number::take_number;
use crate::scene::{Channel, ColourSpace, Texture, TextureSlot, Wrap};
use glam::{Affine2, Vec2};
use std::sync::Arc;

/// Each option, and the most numbers that follow it. With none, one word does.
const OPTIONS: [(&str, usize); 14] = [
    ("-s", 3),
    ("-o", 3),
    ("-t", 3),
    ("-mm", 2),
    ("-bm", 1),
    ("-boost", 1),
    ("-texres", 1),
    ("-clamp", 0),
    ("-imfchan", 0),
    ("-blendu", 0),
    ("-blendv", 0),
    ("-cc", 0),
    ("-type", 0),
    ("-colorspace", 0),
];

#[derive(Clone)]
pub struct Options {
    scale: Vec2,
    offset: Vec2,
    wrap: Wrap,
    is_linear: bool,
    pub channel: Option<Channel>,
    /// For bumps and normals.
    pub strength: f32,
    /// Multiplies the texels.
    pub gain: f32,
}

pub struct MapLine<'a> {
    pub name: &'a str,
    pub options: Options,
    /// Options that would change the picture.
    pub left_out: Vec<&'static str>,
}

#[derive(Clone)]
pub struct Map {
    pub image: Arc<Image>,
    pub content: Content,
    pub options: Options,
}

/// The first word, and what follows its blanks.
fn split_word(text: &str) -> (&str, &str) {
    text.split_once([' ', '\t']).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn option_at(text: &str) -> Option<(&'static str, usize)> {
    let word = split_word(text).0;
    OPTIONS.into_iter().find(|option| word.eq_ignore_ascii_case(option.0))
}

impl<'a> MapLine<'a> {
    /// `None` if it names no picture.
    pub fn read(text: &'a str) -> Option<Self> {
        let options = Options {
            scale: Vec2::ONE,
            offset: Vec2::ZERO,
            wrap: Wrap::Repeat,
            is_linear: false,
            channel: None,
            strength: 1.0,
            gain: 1.0,
        };
        let mut line = Self { name: "", options, left_out: Vec::new() };
        let rest = line.take_options(text);
        // More options may follow the name, as may a comment after its extension.
        let dot = rest.find('.').unwrap_or(rest.len());
        let mut starts = rest.match_indices([' ', '\t']).map(|(at, _)| at + 1);
        let end =
            starts.find(|&at| option_at(&rest[at..]).is_some() || at > dot && rest[at..].starts_with('#'));
        let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
        line.name = name.trim_end();
        line.take_options(after);
        (!line.name.is_empty()).then_some(line)
    }

    /// Returns what follows them.
    fn take_options(&mut self, mut text: &'a str) -> &'a str {
        while let Some((option, most)) = option_at(text) {
            text = split_word(text).1;
            let (word, mut numbers) = (split_word(text).0.to_ascii_lowercase(), Vec::new());
            if most == 0 {
                text = split_word(text).1;
            }
            while numbers.len() < most
                && let (word, rest) = split_word(text)
                && !(rest.is_empty() && self.name.is_empty())
                && let Some(number) = take_number(&mut word.as_bytes())
            {
                numbers.push(number as f32);
                text = rest;
            }
            self.apply(option, &word, &numbers);
        }
        text
    }

    fn apply(&mut self, option: &'static str, word: &str, numbers: &[f32]) {
        let number = |index: usize, default| numbers.get(index).copied().unwrap_or(default);
        let options = &mut self.options;
        match option {
            "-s" => options.scale = Vec2::new(number(0, 1.0), number(1, 1.0)),
            "-o" => options.offset = Vec2::new(number(0, 0.0), number(1, 0.0)),
            "-bm" => options.strength = number(0, 1.0).clamp(-1e6, 1e6),
            "-mm" => options.gain = number(1, 1.0).clamp(0.0, 1e6),
            "-clamp" => options.wrap = if matches!(word, "on" | "1") { Wrap::Clamp } else { Wrap::Repeat },
            "-colorspace" => options.is_linear = word == "linear",
            "-imfchan" => {
                options.channel = match word {
                    "r" => Some(Channel::Red),
                    // Green is most of a colour's luminance, and all of a grey's.
                    "g" | "l" => Some(Channel::Green),
                    "b" => Some(Channel::Blue),
                    "m" | "a" => Some(Channel::Alpha),
                    _ => None,
                }
            }
            _ => {}
        }
        match option {
            "-t" if numbers.iter().any(|&size| size != 0.0) => self.left_out.push("-t"),
            "-mm" if number(0, 0.0) != 0.0 => self.left_out.push("-mm base"),
            _ => {}
        }
    }
}

impl Map {
    pub fn texture(&self, slot: TextureSlot) -> Texture {
        let Options { scale, offset, wrap, is_linear, channel, .. } = self.options;
        let is_colour =
            matches!(slot, TextureSlot::BaseColour | TextureSlot::Specular | TextureSlot::Emission);
        let usual = match slot {
            TextureSlot::Opacity if self.content.has_alpha => Channel::Alpha,
            // A coloured picture for both of these is packed as glTF's are.
            TextureSlot::Metallic if !self.content.is_grey => Channel::Blue,
            TextureSlot::Roughness | TextureSlot::Opacity | TextureSlot::Bump if !self.content.is_grey => {
                Channel::Green
            }
            _ => Channel::Red,
        };
        Texture {
            colour_space: if is_colour && !is_linear { ColourSpace::View } else { ColourSpace::Linear },
            wrap: [wrap; 2],
            transform: Affine2::from_cols(Vec2::X * scale.x, Vec2::Y * scale.y, offset),
            channel: channel.unwrap_or(usual),
            ..self.image.clone().into()
        }
    }
}
