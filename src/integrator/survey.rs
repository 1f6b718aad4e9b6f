//! Passes that show something about the first hit in place of its light.

use super::stage::{Points, Stage};
use super::{Tally, Transport};
use crate::math::Vector;
use crate::scene::Pass;
use crate::simd::{F32, LANES, Simd, vectorized};

pub struct Survey;

impl<S: Simd> Transport<S> for Survey {
    fn advance(&mut self, stage: &mut Stage<S>, tally: &mut Tally<S>) {
        stage.find_points();
        let (world, pass, packets) = (stage.world, stage.view.pass, stage.queue.packets());
        let mut visits = stage.workspace.walker.visits.take().unwrap_or_default().per_ray;
        visits.resize(packets.len() * LANES, 0);
        vectorized!(S, {
            for Points { packet, live, contact, look, .. } in &stage.points[..stage.point_count] {
                let value: Vector<S> = match pass {
                    Pass::Depth => (packets[*packet].far * world.frame.scale.recip() as f32).into(),
                    Pass::Normal => contact.shading_normal,
                    Pass::ObjectId => world.object_numbers(&packets[*packet]).to_float().into(),
                    Pass::Albedo => {
                        let shiny = look.specular + look.beyond.transmission + look.beyond.mirror;
                        let other = shiny.largest().greater(0.0).select(shiny, look.ambient + look.emission);
                        look.diffuse.largest().greater(0.0).select(look.diffuse, other)
                    }
                    Pass::Colour | Pass::Cost => Vector::default(),
                };
                tally.add(&stage.queue.paths[*packet], *live, value);
                tally.cover(&stage.queue.paths[*packet], *live);
            }
            if pass == Pass::Cost {
                for ((packet, paths), visits) in
                    packets.iter().zip(&stage.queue.paths).zip(visits.chunks(LANES))
                {
                    let cost: F32<S> = crate::simd::U32::load(visits).to_float();
                    tally.add(paths, packet.live(), cost.into());
                }
            }
        });
        stage.queue.clear();
    }
}
