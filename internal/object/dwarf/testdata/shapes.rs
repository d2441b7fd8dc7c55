#![no_std]
pub enum Shape { Dot, Line(u32), Rect { w: i16, h: i16 } }
pub struct Big { a: u64, b: (f32, bool), c: u64, d: u64 }
fn stop() {}
fn area(shape: Shape, big: Big, name: &str) -> u64 {
    let first = big.a;
    let none: Option<&u8> = None;
    stop();
    first
}
#[no_mangle]
pub extern "C" fn main() -> i32 {
    area(Shape::Rect { w: 2, h: -3 }, Big { a: 0, b: (1.5, true), c: 3, d: 4 }, "hi") as i32
}
