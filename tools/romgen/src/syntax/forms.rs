//! The grammar: every form that a line can have, and the blocks in which it may stand.
//!
//! `<name>` is an expression, `<name...>` a list of them with commas, and `[...]` an option.
//! Options may come in any order.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Block {
    File,
    Game,
    Sprite,
    Palette,
    Music,
    Actor,
    Component,
    Placement,
    Scene,
    Trigger,
    Script,
    Choices,
}

pub(crate) struct Form {
    pub(crate) verb: Verb,
    pub(crate) pattern: &'static str,
    pub(crate) within: &'static [Block],
    pub(crate) opens: Option<Block>,
}

macro_rules! forms {
    ($($verb:ident $pattern:literal in $($within:ident)|+ $(=> $opens:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Verb { Assign, Call, InlineC, Assembly, $($verb),* }

        pub(crate) const FORMS: &[Form] = &[$(Form {
            verb: Verb::$verb,
            pattern: $pattern,
            within: &[$(Block::$within),+],
            opens: forms!(@opens $($opens)?),
        }),*];
    };
    (@opens) => { None };
    (@opens $block:ident) => { Some(Block::$block) };
}

forms! {
    Game "game <title>" in File => Game;
    Format "format <number>" in Game;
    FirstScene "first scene <scene>" in Game;
    Limit "max <things> <number>" in Game;
    Option "option <name>" in Game;
    Ink "text colour <colour> [shadow <shadow>]" in Game;
    Font "font <file> [letters <letters>]" in Game;
    DialogueColours "dialogue colour <colour> [border <border>]" in Game;
    DialogueFrame "dialogue frame <file>" in Game;

    Constant "const <name> = <value>" in File;
    Variable "var <name> [= <value>]" in File | Scene | Actor | Component;
    Array "array <declaration> [= <values...>]" in File | Scene;
    Function "function <declaration>" in File | Scene | Actor | Component => Script;

    Sprite "sprite <name> <files...> [size <width>, <height>] [clear <colour>] [streamed <slots>] [priority]" in File => Sprite;
    AnimationOfRow "animation <name> row <row> [every <period>] [once]" in Sprite;
    AnimationOfRange "animation <name> <first> to <last> [every <period>] [once]" in Sprite;
    Animation "animation <name> <frames...> [every <period>] [once]" in Sprite;
    Palette "palette <name>" in File => Palette;
    Tint "tint <colour>" in Palette;
    Replace "replace <colour> with <new>" in Palette;
    Music "music <name> tempo <tempo>" in File => Music;
    Song "music <name> <file> [once]" in File;
    Voice "voice <instrument> <notes...>" in Music;
    Tone "sound <name> tone <notes> [every <period>] [priority <priority>]" in File;
    Noise "sound <name> noise <notes> [every <period>] [priority <priority>]" in File;
    Sample "sound <name> <file> [priority <priority>] [volume <volume>]" in File;
    Projectile "projectile <name> sprite <sprite> [animation <animation>] [life <life>] [gravity <gravity>]" in File;
    Particle "particle <name> sprite <sprite> [life <life>] [gravity <gravity>]" in File;

    Actor "actor <name>" in File => Actor;
    Context "context <name>" in File => Actor;
    Look "sprite <sprite>" in Actor;
    Box "box <width>, <height> [at <x>, <y>]" in Actor;
    Group "group <names...>" in Actor;
    Dynamic "dynamic" in Actor;
    StartsActive "ACTIVE" in Actor;
    Moving "moving" in Actor;
    TopDown "topdown [player] [pad <pad>] [speed <speed>]" in Actor;
    Platformer "platformer [player] [pad <pad>] [speed <speed>] [jump <jump>] [gravity <gravity>] [acceleration <acceleration>] [friction <friction>]" in Actor;
    Solid "solid" in Actor;
    Platform "platform" in Actor;
    Sleeps "sleeps" in Actor;
    NeverSleeps "never sleeps" in Actor;
    Component "component <name>" in File | Actor => Component;
    Use "use <names...>" in Actor;
    Place "place <type> [at <x>, <y>] [named <name>] [key <key>] [depth <depth>] [team <team>] [inactive] [detached]" in Scene | Actor | Placement => Placement;

    Scene "scene <name>" in File => Scene;
    Backdrop "backdrop <colour>" in Scene;
    Background "background <file>" in Scene;
    Foreground "foreground <file>" in Scene;
    Map "map <file>" in Scene;
    Parallax "parallax <x>, <y>" in Scene;
    Hud "hud <rows>" in Scene;
    Trigger "trigger <name> for <group> [at <x>, <y>] [size <width>, <height>]" in File | Scene => Trigger;

    OnStart "on start" in Scene | Actor | Component => Script;
    OnUpdate "on update" in Scene | Actor | Component => Script;
    OnExit "on exit" in Scene | Actor | Component => Script;
    OnPause "on pause" in Scene => Script;
    OnActivate "on activate" in Actor | Component => Script;
    OnDeactivate "on deactivate" in Actor | Component => Script;
    OnCollide "on collide <group>" in Actor | Component => Script;
    OnHit "on hit <projectile>" in Actor | Component => Script;
    OnMessage "on message <name>" in Scene | Actor | Component => Script;
    OnTimer "on timer <name>" in Scene | Actor | Component => Script;
    OnAnimationEnd "on animation end" in Actor | Component => Script;
    OnEndOf "on end of <animation>" in Actor | Component => Script;
    OnEnter "on enter" in Trigger => Script;
    OnLeave "on leave" in Trigger => Script;

    When "when <conditions>" in Script => Script;
    If "if <conditions>" in Script => Script;
    Repeat "repeat <times>" in Script => Script;
    While "while <condition>" in Script => Script;
    Forever "forever" in Script => Script;
    EachChild "for each child [of <top>]" in Script => Script;
    DepthFirst "for each depth first [below <top>]" in Script => Script;
    BreadthFirst "for each breadth first [below <top>]" in Script => Script;
    EachFound "for each found <names> [below <top>]" in Script => Script;
    Each "for each <type>" in Script => Script;
    Let "let <name> = <value>" in Script;
    Return "return" in Script;
    ReturnValue "return <value>" in Script;
    Break "break" in Script;
    Continue "continue" in Script;

    Create "create <type> [at <x>, <y>] [in <parent>]" in Script;
    Destroy "destroy <actor>" in Script;
    Activate "activate <actor>" in Script;
    Deactivate "deactivate <actor>" in Script;
    Attach "attach <actor> [to <parent>]" in Script;
    Detach "detach <actor>" in Script;
    Key "give <actor> key <key>" in Script;
    SetFrame "set FRAME" in Script;
    ClearFrame "clear FRAME" in Script;
    SetActive "set ACTIVE [on <actor>]" in Script;
    ClearActive "clear ACTIVE [on <actor>]" in Script;
    SetBox "box <width>, <height> [at <x>, <y>] [of <actor>]" in Script;
    PlayAnimation "play animation <animation> [on <actor>]" in Script;
    SendTo "send <message> to <actor> [with <value>]" in Script;
    SendDown "send <message> down [from <actor>] [with <value>]" in Script;
    SendUp "send <message> up [from <actor>] [with <value>]" in Script;

    WaitForAnimation "wait for animation" in Script;
    WaitFor "wait for <buttons...> [pad <pad>]" in Script;
    WaitUntil "wait until <condition>" in Script;
    Wait "wait <frames>" in Script;
    MoveSelf "move to <x>, <y> [speed <speed>]" in Script;
    Move "move <actor> to <x>, <y> [speed <speed>]" in Script;
    FadeIn "fade in [over <frames>] [without waiting]" in Script;
    FadeOut "fade out [over <frames>] [without waiting]" in Script;
    Say "say <lines...> [without pausing]" in Script;
    Ask "ask <lines...> [without pausing]" in Script => Choices;
    Menu "menu [at <column>, <row>]" in Script => Choices;
    Choice "choice <text> [if <condition>]" in Choices => Script;
    Cancel "cancel" in Choices => Script;

    GoTo "go to <scene>" in Script;
    Pause "pause" in Script;
    Unpause "unpause" in Script;
    Layout "layout <width>" in Script;
    LoadPalettes "load palettes <palette>" in Script;
    PreloadPalettes "preload palettes <palette>" in Script;
    Text "text <text> at <column>, <row>" in Script;
    EraseText "erase text [at <column>, <row>] [size <width>, <height>]" in Script;
    Log "log <text>" in Script;
    Save "save" in Script;
    Load "load" in Script;
    EraseSave "erase save" in Script;
    SetTile "set tile at <x>, <y> to <tile>" in Script;
    ClearTile "clear tile at <x>, <y>" in Script;
    PlaySound "play sound <sound>" in Script;
    StopSounds "stop sounds" in Script;
    PlayMusic "play music <music> [fade <frames>]" in Script;
    StopMusic "stop music [fade <frames>]" in Script;
    PauseMusic "pause music" in Script;
    ResumeMusic "resume music" in Script;

    TimerAfter "start timer <name> after <frames>" in Script;
    TimerEvery "start timer <name> every <frames>" in Script;
    StopTimer "stop timer <name>" in Script;
    Tween "tween <target> to <value> over <frames> [eased]" in Script;
    CameraFollow "camera follow <actor>" in Script;
    CameraAt "camera at <x>, <y>" in Script;
    Scroll "scroll [rows <first> to <last>] [parallax <parallax>] [drift <drift>]" in Script;
    Shoot "shoot <kind> at <x>, <y> speed <vx>, <vy>" in Script;
    Emit "emit <kind> at <x>, <y> [speed <vx>, <vy>]" in Script;
    Open "open <trigger> at <x>, <y> [for <frames>]" in Script;
}

impl Block {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::File => "at the top of a file",
            Self::Game => "in `game`",
            Self::Sprite => "in a sprite",
            Self::Palette => "in a palette",
            Self::Music => "in music",
            Self::Actor => "in an actor",
            Self::Component => "in a component",
            Self::Placement => "in a `place`",
            Self::Scene => "in a scene",
            Self::Trigger => "in a trigger",
            Self::Script => "in a script, such as `on update { }`",
            Self::Choices => "in `ask` or `menu`",
        }
    }
}

impl Form {
    pub(crate) fn is_in_scripts(&self) -> bool {
        self.within.contains(&Block::Script)
    }

    pub(crate) fn first_word(&self) -> &'static str {
        self.pattern.split(' ').next().unwrap_or_default()
    }
}
