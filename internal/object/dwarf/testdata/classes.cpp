namespace shapes {
enum class Colour : unsigned char { Red, Green = 200 };
struct Tag { int tag = 9; };
struct Shape {
  virtual int area() const = 0;
  static int count;
  static constexpr double ratio = 1.5;
};
int Shape::count = 3;
struct Box : Shape, virtual Tag {
  int w, h;
  Box(int w, int h) : w(w), h(h) {}
  int area() const override;
};
template <class T, int N> struct Row { T cells[N]; };
struct Owner { int held; ~Owner() {} }; // which is passed by its address
}
using namespace shapes;

thread_local int local = 4;
void stop() {}

int Box::area() const {
  stop();
  return w * h;
}

int measure(Owner owner, const Shape &shape) {
  Colour colour = Colour::Green;
  Row<short, 2> row = {{1, -2}};
  int Box::*side = &Box::h;
  int held = owner.held;
  return shape.area() + held + local;
}

int main() { return measure(Owner{6}, Box(2, 3)) != 16; }
