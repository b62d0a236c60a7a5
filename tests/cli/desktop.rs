//! A private X server with a window manager, for tests that drive a real window.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use ashglow::{Bitmap, assets};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

/// Generous, since a test waits this long only if it is about to fail.
const PATIENCE: Duration = Duration::from_secs(60);

const OPENBOX: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/openbox.xml");

/// Polls until `probe` has an answer.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = probe() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

/// What a window shows, if it is on the screen.
pub fn screenshot(display: &str, window: &str) -> Option<Bitmap> {
    let output = tool("import", display).args(["-silent", "-depth", "8", "-window", window, "ppm:-"]).output();
    assets::decode_image("screenshot", &output.expect("ImageMagick is installed").stdout).ok()
}

/// A process that is stopped when the test ends, however that happens.
struct Process(Child);

impl Process {
    fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.0.id())]).status().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Asked rather than killed, an X server removes its socket.
        if self.0.try_wait().unwrap().is_none() {
            self.signal("CONT");
            self.signal("TERM");
            self.0.wait().unwrap();
        }
    }
}

pub struct Desktop {
    manager: Process,
    _server: Process,
    display: String,
}

/// A command that is no Vulkan program, and so must not load the libraries that the driver under test brings.
fn tool(program: &str, display: &str) -> Command {
    let mut command = Command::new(program);
    command.env("DISPLAY", display).env_remove("LD_LIBRARY_PATH").stderr(Stdio::null());
    command
}

impl Desktop {
    pub fn new() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"];
        let mut server =
            Process(tool("Xvfb", "").args(arguments).stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let manager = Process(
            tool("openbox", &display)
                .args(["--config-file", OPENBOX])
                .stdout(Stdio::null())
                .spawn()
                .expect("openbox is installed"),
        );
        let desktop = Self { manager, _server: server, display };
        wait_for("the window manager", || desktop.xdotool("get_num_desktops"));
        desktop
    }

    /// Points `command` at this desktop, at a scale of 1 unless it has asked for another.
    pub fn attach<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        if command.get_envs().all(|(name, _)| name != "WINIT_X11_SCALE_FACTOR") {
            command.env("WINIT_X11_SCALE_FACTOR", "1");
        }
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY")
    }

    /// Chooses the keyboard's layout, by XKB's name for it.
    pub fn set_keyboard(&self, layout: &str) {
        // The first use of xdotool's own keyboard gives it the server's default layout.
        self.xdotool("key Shift_L");
        assert!(tool("setxkbmap", &self.display).arg(layout).status().expect("setxkbmap is installed").success());
    }

    /// Starts a program, and waits for its window.
    #[track_caller]
    pub fn open(&self, command: &mut Command) -> Window<'_> {
        let process = Process(self.attach(command).stderr(Stdio::piped()).spawn().unwrap());
        let mut window = Window { desktop: self, process, id: String::new() };
        let search = format!("search --onlyvisible --pid {}", window.process.0.id());
        window.id = window.wait_for("a window", |window| window.desktop.xdotool(&search));
        window
    }

    /// Stops the window manager, starts a program, and waits for a window that has this in its title but is not shown.
    #[track_caller]
    pub fn open_unmanaged(&self, command: &mut Command, title: &str) -> Window<'_> {
        self.manager.signal("STOP");
        let process = Process(self.attach(command).stderr(Stdio::piped()).spawn().unwrap());
        let mut window = Window { desktop: self, process, id: String::new() };
        window.id = window.wait_for("a window", |window| window.desktop.xdotool(&format!("search --name {title}")));
        window
    }

    fn xdotool(&self, arguments: &str) -> Option<String> {
        let output =
            tool("xdotool", &self.display).args(arguments.split_whitespace()).output().expect("xdotool is installed");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

pub struct Window<'a> {
    desktop: &'a Desktop,
    process: Process,
    id: String,
}

impl Window<'_> {
    /// Runs xdotool, with `%w` standing for this window.
    #[track_caller]
    pub fn xdotool(&self, arguments: &str) -> String {
        self.desktop.xdotool(&arguments.replace("%w", &self.id)).unwrap_or_else(|| panic!("xdotool {arguments} failed"))
    }

    pub fn title(&self) -> String {
        self.xdotool("getwindowname %w")
    }

    pub fn screenshot(&self) -> Option<Bitmap> {
        screenshot(&self.desktop.display, &self.id)
    }

    /// The id of the program's visible window that has this title.
    pub fn find(&self, title: &str) -> Option<String> {
        let pattern = title.replace(' ', ".");
        self.desktop.xdotool(&format!("search --all --onlyvisible --pid {} --name ^{pattern}$", self.process.0.id()))
    }

    /// Makes this stand for the program's window that has this title.
    pub fn choose(&mut self, title: &str) {
        self.id = self.wait_for(title, |window| window.find(title));
    }

    pub fn screenshot_of(&self, id: &str) -> Option<Bitmap> {
        screenshot(&self.desktop.display, id)
    }

    /// Does to a window what its close button does. xdotool can only destroy one.
    pub fn request_close(&self, id: &str) {
        let (x, _) = x11rb::connect(Some(&self.desktop.display)).unwrap();
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let window = id.parse().unwrap();
        let message = ClientMessageEvent::new(32, window, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        x.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    }

    pub fn drop_file(&self, path: &std::path::Path) {
        crate::dropping::drop_file(&self.desktop.display, self.id.parse().unwrap(), path).unwrap();
    }

    /// Polls until `probe` has an answer, and fails at once if the program ends.
    #[track_caller]
    pub fn wait_for<T>(&mut self, what: &str, mut probe: impl FnMut(&Self) -> Option<T>) -> T {
        wait_for(what, || {
            assert!(self.process.0.try_wait().unwrap().is_none(), "it ended before {what}: {}", self.messages());
            probe(self)
        })
    }

    #[track_caller]
    pub fn wait_for_title(&mut self, words: &str) -> String {
        self.wait_for(&format!("{words:?} in the title"), |window| {
            Some(window.title()).filter(|title| title.contains(words))
        })
    }

    /// Presses Escape, asserts that the program then ends well, and returns its standard error.
    #[track_caller]
    pub fn close(self) -> String {
        self.close_with("Escape")
    }

    /// Like [`close`](Self::close), with another key.
    #[track_caller]
    pub fn close_with(mut self, key: &str) -> String {
        self.xdotool(&format!("windowactivate --sync %w key {key}"));
        let status = wait_for("the key to close the window", || self.process.0.try_wait().unwrap());
        let messages = self.messages();
        assert!(status.success(), "{status}: {messages}");
        messages
    }

    fn messages(&mut self) -> String {
        let mut messages = String::new();
        self.process.0.stderr.as_mut().unwrap().read_to_string(&mut messages).unwrap();
        messages
    }
}
