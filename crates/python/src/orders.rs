//! The dataclasses of `legwork.orders` as the stage's orders.

use glam::{DVec3, Vec3};
use legwork_ragdoll::Physicalize;
use legwork_stage::{ActorId, Facing, Order, Trip, Way};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::convert::MOVERS;
use crate::options::{choice, named};

/// An order of Python's, whose points are in the scene's space.
pub struct Fields<'a, 'py> {
    pub order: &'a Bound<'py, PyAny>,
    /// Of the level, in the scene.
    pub origin: DVec3,
    /// The actor that it names, if it names one.
    pub other: Option<ActorId>,
}

impl<'py> Fields<'_, 'py> {
    pub fn read(&self) -> PyResult<Order> {
        let kind = self.order.get_type().name()?.to_string();
        Ok(match (kind.as_str(), self.other) {
            ("Go", _) => {
                let goals: Vec<[f64; 3]> = self.get("to")?;
                self.trip(Way::Visit(goals.into_iter().map(|goal| self.place(goal)).collect()))?
            }
            ("Wander", _) => self.trip(Way::Wander(self.get("radius")?))?,
            ("Chase", Some(actor)) => self.trip(Way::Chase { actor, distance: self.get("distance")? })?,
            ("Flee", Some(actor)) => self.trip(Way::Flee { actor, distance: self.get("distance")? })?,
            ("Steer", _) => Order::Go(Trip::new(Way::Steer(Vec3::from_array(self.get("velocity")?)))),
            ("Speed", _) => Order::Speed(self.get("speed")?),
            ("Face", _) => Order::Face(self.direction("direction")?.map_or(Facing::Ahead, Facing::Fixed)),
            ("Stop", _) => Order::Stop,
            ("Teleport", _) => {
                Order::Teleport { point: self.place(self.get("to")?), heading: self.direction("heading")? }
            }
            ("LetGo", _) => Order::LetGo,
            ("Mover", _) => Order::Mover(choice(&self.order.getattr("mover")?, &MOVERS)?),
            ("LoseLeg", _) => Order::LoseLeg(self.get("leg")?),
            ("GoLimp", _) => {
                let mut how = Physicalize::default();
                how.impulse = Vec3::from_array(self.get("impulse")?);
                (how.strength, how.hold) = (self.get("strength")?, self.get("hold")?);
                Order::GoLimp(how)
            }
            ("GetUp", _) => Order::GetUp(self.get("seconds")?),
            _ => return Err(PyTypeError::new_err(format!("a `{kind}` is not one of legwork.orders"))),
        })
    }

    fn trip(&self, way: Way) -> PyResult<Order> {
        let mut trip = Trip::new(way);
        (trip.speed, trip.leap, trip.avoids) = (self.get("speed")?, self.get("leap")?, self.get("avoid")?);
        Ok(Order::Go(trip))
    }

    fn place(&self, point: [f64; 3]) -> Vec3 {
        (DVec3::from(point) - self.origin).as_vec3()
    }

    fn direction(&self, field: &str) -> PyResult<Option<Vec3>> {
        Ok(self.get::<Option<[f32; 3]>>(field)?.map(Vec3::from))
    }

    fn get<T: FromPyObjectOwned<'py>>(&self, field: &str) -> PyResult<T> {
        let value = self.order.getattr(field)?;
        value.extract::<T>().map_err(|fault| named(self.order.py(), field, fault.into()))
    }
}
