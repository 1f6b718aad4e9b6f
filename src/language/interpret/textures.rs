//! The commands that put textures on the material.

use super::arguments::Arguments;
use super::fault::Outcome;
use super::state::Interpreter;
use crate::scene::{Channel, Texture, TextureSlot, TextureSource, limits};
use glam::{Affine2, Vec2, Vec3};
use octaray_core::require;
use std::sync::Arc;

impl Interpreter<'_> {
    pub(super) fn set_texture(&mut self, arguments: &mut Arguments) -> Outcome {
        let [slot, other] = match arguments.take("diffuse") {
            true => [TextureSlot::BaseColour, TextureSlot::Ambient],
            false => [TextureSlot::Ambient, TextureSlot::BaseColour],
        };
        let Some(source) = self.texture_source(arguments)? else {
            self.material().textures = None;
            return Ok(());
        };
        self.fill_slot(other, None)?;
        self.fill_slot(slot, Some(source.into()))
    }

    pub(super) fn set_map(&mut self, arguments: &mut Arguments) -> Outcome {
        let (slot, mut channel) = (arguments.choice()?, None);
        let mut texture = Texture::from(TextureSource::Mandelbrot { iterations: 1 });
        loop {
            if let Some(wrap) = arguments.take_choice() {
                texture.wrap = [wrap, arguments.take_choice().unwrap_or(wrap)];
            } else if let Some(filter) = arguments.take_choice() {
                texture.filter = filter;
            } else if let Some(colour_space) = arguments.take_choice() {
                texture.colour_space = colour_space;
            } else if let Some(uv_set) = arguments.take_choice() {
                texture.uv_set = uv_set;
            } else if let Some(chosen) = arguments.take_choice() {
                channel = Some(chosen);
            } else if let Some(step) = self.uv_step(arguments)? {
                texture.transform = step * texture.transform;
            } else if arguments.take("strength") {
                self.set_strength(slot, arguments)?;
            } else {
                break;
            }
        }
        let Some(source) = self.texture_source(arguments)? else { return self.fill_slot(slot, None) };
        require!(
            channel.is_none() || TextureSlot::takes_number(slot as usize),
            "`{slot}` takes all of a picture's colours, and not one channel"
        );
        let by_alpha = slot == TextureSlot::Opacity
            && matches!(&source, TextureSource::Image(image) if image.channels() == 4);
        let channel = channel.unwrap_or(if by_alpha { Channel::Alpha } else { Channel::Red });
        self.fill_slot(slot, Some(Texture { source, channel, ..texture }))
    }

    fn uv_step(&mut self, arguments: &mut Arguments) -> Outcome<Option<Affine2>> {
        if arguments.take("rotate") {
            return Ok(Some(Affine2::from_angle(self.float(arguments)?.to_radians())));
        }
        let step = match () {
            () if arguments.take("scale") => Affine2::from_scale,
            () if arguments.take("offset") => Affine2::from_translation,
            () => return Ok(None),
        };
        Ok(Some(step(Vec2::new(self.float(arguments)?, self.float(arguments)?))))
    }

    fn set_strength(&mut self, slot: TextureSlot, arguments: &mut Arguments) -> Outcome {
        let (strength, extras) = (self.float(arguments)?, self.material().extras_mut());
        match slot {
            TextureSlot::Normal => extras.normal_scale[0] = strength,
            TextureSlot::ClearcoatNormal => extras.normal_scale[1] = strength,
            TextureSlot::Bump => extras.bump_height = strength,
            _ => return Err(arguments.expected("only normal and bump maps have a strength")),
        }
        Ok(())
    }

    fn fill_slot(&mut self, slot: TextureSlot, texture: Option<Texture>) -> Outcome {
        let material = self.material();
        Arc::make_mut(material.textures.get_or_insert_default())[slot] = texture;
        material.textures.take_if(|textures| textures.iter().next().is_none());
        Ok(material.validate()?)
    }

    fn texture_source(&mut self, arguments: &mut Arguments) -> Outcome<Option<TextureSource>> {
        if arguments.take("none") {
            return Ok(None);
        }
        if arguments.take("mandelbrot") {
            let iterations = self.optional_number(arguments)?.unwrap_or(100.0);
            return Ok(Some(TextureSource::Mandelbrot {
                iterations: limits::check_count("the number of iterations", iterations, 1, 100_000)?,
            }));
        }
        if !arguments.take("checker") {
            return Ok(Some(TextureSource::Image(
                self.files.image(&self.program.source, arguments.file_name()?)?,
            )));
        }
        let (count, mut colours) =
            (self.optional_number(arguments)?.unwrap_or(8.0) as f32, [Vec3::ONE, Vec3::ZERO]);
        if !arguments.is_empty() {
            for colour in &mut colours {
                *colour = self.colour(arguments)?;
            }
        }
        Ok(Some(TextureSource::Checker { count, colours }))
    }
}
