// Exceptions, virtual calls, thunks and coroutines, without any header.
namespace std {
template <class Result, class...> struct coroutine_traits { using promise_type = Result::promise_type; };
template <class Promise = void> struct coroutine_handle {
  void *frame;
  static coroutine_handle from_address(void *frame) noexcept { return {frame}; }
  void *address() const noexcept { return frame; }
  operator coroutine_handle<>() const noexcept { return {frame}; }
};
} // namespace std

struct Guard { Guard(); Guard(const Guard &); ~Guard(); };
struct Shape { virtual ~Shape() {} virtual int area(Guard) const = 0; };
struct Named { virtual const char *name(int, ...) { return "shape"; } };
struct Square : Named, virtual Shape {
  int side = 2;
  int area(Guard) const override { return side * side; }
};
void risky(int);
inline Guard shared_guard;
thread_local Guard thread_guard;

int attempt(Shape *shape, int (Shape::*measure)(Guard) const) {
  static Guard once;
  Guard outer;
  try {
    try {
      Guard inner;
      risky((shape->*measure)(inner));
      if (!dynamic_cast<Square *>(shape)) throw Square();
    } catch (int code) {
      Guard handling;
      risky(code);
      throw;
    }
  } catch (const Square &square) {
    return square.side;
  } catch (...) {
    delete[] new Guard[3];
  }
  return 0;
}
void never_throws() noexcept { risky(1); }

struct Pause {
  bool await_ready() noexcept { return false; }
  void await_suspend(std::coroutine_handle<>) noexcept {}
  void await_resume() noexcept {}
};
struct Task {
  struct promise_type {
    int value;
    Task get_return_object() { return {}; }
    Pause initial_suspend() { return {}; }
    Pause final_suspend() noexcept { return {}; }
    Pause yield_value(int next) { value = next; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
Task count(int limit) {
  Guard guard;
  for (int index = 0; index < limit; index++) {
    risky(index);
    co_yield index;
  }
}
