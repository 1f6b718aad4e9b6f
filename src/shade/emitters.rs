//! The lights of a physical render, in groups. Each hit takes one light from each group, so a
//! thousand lights cost about what one does.

use super::lamp::{Beam, Lamp, form};
use crate::math::{MISS, RayPacket, Vector};
use crate::sample::{Choice, Numbers, Purpose};
use crate::shape::{Contact, One};
use crate::simd::{F32, LANES, Mask, Simd, set_bits};

const LAMP_FLOATS: usize = size_of::<Lamp>() / size_of::<f32>();

struct Group {
    lamps: Vec<Lamp>,
    choice: Choice,
}

pub struct Emitters {
    groups: Vec<Group>,
    /// For each primitive that is a lamp, by its order: the group, and the place in it.
    shapes: Vec<(u32, usize, usize)>,
    /// Whether any shadow ray has a shape to hit.
    pub has_targets: bool,
    /// Whether any light has no size.
    pub has_points: bool,
}

impl Emitters {
    /// Up to `most_groups` lamps get a group each. `size` is the scene's.
    pub fn new(lamps: Vec<Lamp>, most_groups: usize, size: f32) -> Self {
        let has_targets = lamps.iter().any(|lamp| lamp.form == form::BALL);
        let has_points = lamps.iter().any(|lamp| !lamp.has_area());
        let mut groups: Vec<Vec<Lamp>> = Vec::new();
        if lamps.len() <= most_groups {
            groups.extend(lamps.into_iter().map(|lamp| vec![lamp]));
        } else {
            // The strengths of lamps that fade and lamps that do not are hard to compare.
            let (steady, fading) =
                lamps.into_iter().partition(|lamp| matches!(lamp.form, form::POINT | form::DISTANT));
            groups.extend([steady, fading].into_iter().filter(|lamps: &Vec<Lamp>| !lamps.is_empty()));
        }
        let mut shapes = Vec::new();
        for (group, lamps) in groups.iter().enumerate() {
            for (place, lamp) in lamps.iter().enumerate().filter(|(_, lamp)| lamp.order != MISS) {
                let primitives = if lamp.form == form::QUAD { 2 } else { 1 };
                shapes.extend((0..primitives).map(|offset| (lamp.order + offset, group, place)));
            }
        }
        shapes.sort_unstable();
        let groups = groups.into_iter().map(|lamps| {
            let weights: Vec<f64> = lamps.iter().map(|lamp| lamp.strength(size / 4.0)).collect();
            Group { choice: Choice::new(&weights), lamps }
        });
        Self { groups: groups.collect(), shapes, has_targets, has_points }
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The group's lamp, if it is one quad light.
    pub fn quad(&self, group: usize) -> Option<&Lamp> {
        let lamps = &self.groups.get(group)?.lamps;
        lamps.first().filter(|lamp| lamps.len() == 1 && lamp.form == form::QUAD)
    }

    /// Whether more samples of a group would differ from the first.
    pub fn is_random(&self, group: usize) -> bool {
        !matches!(&self.groups[group].lamps[..], [lamp] if !lamp.has_area())
    }

    /// Like [`Lamp::beam`], for a lamp chosen from a group.
    #[inline(always)]
    pub fn beam<S: Simd>(
        &self,
        group: usize,
        contact: &Contact<S>,
        numbers: Numbers<S>,
    ) -> (Vector<S>, Beam<S>) {
        let (Group { lamps, choice }, point) = (&self.groups[group], numbers.pair(Purpose::Light(group)));
        if let [lamp] = &lamps[..] {
            return Lamp::beam(lamp.form, One(lamp.values()), contact, point);
        }
        let (chosen, table) =
            (choice.pick(numbers.bits(Purpose::Choice(group))[0]), bytemuck::cast_slice(lamps));
        let rows =
            [F32::gather(table, chosen, LAMP_FLOATS, 0), F32::gather(table, chosen, LAMP_FLOATS, LANES)];
        let (forms, mut left) = (rows[0][0].to_bits(), u8::MAX);
        let (mut origin, mut beam) = (Vector::default(), Beam::default());
        while let Some(lane) = set_bits(left).next() {
            let (same, found) =
                (forms.equals(forms[lane]), Lamp::beam(forms[lane], rows.as_flattened(), contact, point));
            same.set(&mut origin, found.0);
            same.set(&mut beam, found.1);
            left &= !same.bits();
        }
        let mut chances = F32::default();
        for lane in 0..LANES {
            chances[lane] = choice.probability(chosen[lane] as usize);
        }
        (origin, Beam { colour: beam.colour * chances.reciprocal(), density: beam.density * chances, ..beam })
    }

    /// The density with which aiming at lights would have chosen each of these rays, which have hit
    /// something that glows. Zero if it is never aimed at.
    #[inline(always)]
    pub fn density<S: Simd>(&self, packet: &RayPacket<S>, lanes: Mask<S>) -> F32<S> {
        let mut densities = F32::default();
        for lane in set_bits(lanes.bits()) {
            if let Ok(found) = self.shapes.binary_search_by_key(&packet.order[lane], |shape| shape.0) {
                let (_, group, place) = self.shapes[found];
                let Group { lamps, choice } = &self.groups[group];
                let density = lamps[place].density(
                    packet.origin.lane(lane),
                    packet.direction.lane(lane),
                    packet.far[lane],
                );
                densities[lane] = density * choice.probability(place);
            }
        }
        densities
    }
}
