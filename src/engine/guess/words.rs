//! Names as the words that they are made of, and what programmers mean by those words. Much
//! homebrew is written in Spanish, Portuguese or French, so their commonest words are here too.

/// Words, in lower case and in the singular, between spaces.
#[derive(Clone, Copy)]
pub(super) struct Vocabulary(&'static str);

pub(super) const PLAYER: Vocabulary = Vocabulary(
    "player hero heroe protagonist avatar jugador jogador joueur giocatore spieler pl plr ply",
);
/// The player, unless something else is called that.
pub(super) const LIKELY_PLAYER: Vocabulary =
    Vocabulary("ship nave paddle char character personaje personagem p me");
pub(super) const SHOT: Vocabulary = Vocabulary(
    "bullet shot projectile proj missile laser bomb fireball rocket arrow weapon beam bala tiro \
     disparo tir explosion particle effect shadow trail",
);
pub(super) const THING: Vocabulary = Vocabulary(
    "enemy enemigo inimigo ennemi nemico foe monster mob npc boss alien invader zombie ghost \
     actor entity object obj ball bola pelota coin item pickup powerup bonus gem star obstacle \
     asteroid rock car bird pipe snake food apple tank unit",
);
/// These have coordinates, and are no things in the game.
pub(super) const NO_THING: Vocabulary = Vocabulary(
    "camera cam camara scroll viewport view cursor selector menu hud ui gui icon logo title text \
     label font digit number score bar lifebar healthbar gauge meter heart debug deb hitbox \
     hurtbox bound collision spawn spawner waypoint checkpoint path history trigger map tilemap \
     background bg parallax layer plane window mouse joy button option template def definition \
     config temp tmp life",
);

/// These say no more than that a number is a position.
pub(super) const POSITION: Vocabulary = Vocabulary(
    "pos position posicion posicao coord coordinate loc location world global current cur curr \
     real abs",
);
/// The position as the game derives it, for drawing or for collisions.
pub(super) const DERIVED_POSITION: Vocabulary = Vocabulary(
    "int screen scr draw pixel px box rect hitbox aabb center centre tile grid cell map sprite spr \
     local offset fix f",
);
pub(super) const OUTLINE: Vocabulary =
    Vocabulary("box rect hitbox hurtbox aabb bound collider center centre");
pub(super) const NO_POSITION: Vocabulary = Vocabulary(
    "vel velocity velocidad velocidade speed spd v d delta dir direction mov move movement acc \
     accel acceleration force target dest destination goal start initial init spawn origin home \
     old last prev previous next new min max limit size scale step range radius amp amplitude \
     flip input order skin margin dist distance respawn base anchor saved temp tmp",
);
pub(super) const SPRITE: Vocabulary = Vocabulary("sprite spr sp gfx obj ptr list array pool");

pub(super) const LIVE: Vocabulary = Vocabulary(
    "alive live active used use exist enabled spawned activo ativo actif vivo occupied valid present",
);
pub(super) const IN_SIGHT: Vocabulary = Vocabulary("visible shown onscreen fired flying launched");
pub(super) const DEAD: Vocabulary = Vocabulary(
    "dead destroyed killed collected taken inactive disabled removed deleted free unused none empty \
     muerto morto mort null",
);
pub(super) const HEALTH: Vocabulary = Vocabulary("health hp life live hitpoint energy vida vie");
pub(super) const STATE: Vocabulary = Vocabulary("state status estado etat mode action phase");
pub(super) const KIND: Vocabulary = Vocabulary("name type kind class tipo species");
pub(super) const PADDING: Vocabulary = Vocabulary("pad padding unused reserved dummy filler");
pub(super) const COUNT: Vocabulary =
    Vocabulary("count num number n nb total amount cnt len length");
pub(super) const CAMERA: Vocabulary = Vocabulary("camera cam camara");
pub(super) const LIST_HEAD: Vocabulary = Vocabulary("first head list");
pub(super) const FILLER: Vocabulary = Vocabulary("is b in m g the has flag");

pub(super) const SCENE: Vocabulary = Vocabulary("scene screen escena cena pantalla tela ecran");
pub(super) const SCENE_STATE: Vocabulary =
    Vocabulary("state gamestate mode gamemode estado etat sequence phase fase status");
/// As often the number of a level as a scene.
pub(super) const MAYBE_SCENE: Vocabulary = Vocabulary("level stage section seccion step page room");
pub(super) const WHOLE_GAME: Vocabulary = Vocabulary(
    "game current cur curr main app global juego jogo jeu active actual atual g machine",
);
pub(super) const NOT_PRESENT: Vocabulary = Vocabulary(
    "last prev previous old next new pending target requested saved return anterior proximo",
);
/// What has a state or a screen of its own, or measures one.
pub(super) const NO_SCENE: Vocabulary = Vocabulary(
    "joy joypad pad button input key anim animation sound music audio fade width height timer \
     count counter x y w h jump attack door random rng seed dialog dialogue shake offset changed option selected selection cursor choice item",
);
pub(super) const SCREEN_NAMES: Vocabulary = Vocabulary(
    "title menu intro logo splash game play playing gameplay ingame over gameover pause paused \
     credit option ending level stage select win titulo juego jogo",
);
pub(super) const WAIT: Vocabulary = Vocabulary("wait delay sleep fade esperar espera");

impl Vocabulary {
    pub(super) fn has(self, word: &str) -> bool {
        // The first test is far quicker, and nearly always fails.
        self.0.contains(word) && self.0.split(' ').any(|known| known == word)
    }

    pub(super) fn any(self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    /// Also finds `menu` in `SCREENMENU`.
    pub(super) fn is_within(self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.0.split(' ').any(|known| known.len() > 3 && name.ends_with(known))
    }

    pub(super) fn is_in(self, name: &str) -> bool {
        self.any(&words(name))
    }
}

pub(super) fn is_named_as_actor(words: &[String]) -> bool {
    [PLAYER, LIKELY_PLAYER, SHOT, THING].iter().any(|vocabulary| vocabulary.any(words))
}

/// `LIST_ENEMIES`, `enemiesList` and `enemy_list` all have `enemy` and `list`. Digits are words.
pub(super) fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (at, &letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map_or('_', |before| letters[before]);
        let precedes_lower = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        // The `s` of `NPCs` starts no word.
        let is_plural = letters.get(at + 1) == Some(&'s')
            && letters.get(at + 2).is_none_or(|it| !it.is_lowercase());
        let starts_word = !letter.is_alphanumeric()
            || letter.is_numeric() != before.is_numeric()
            || letter.is_uppercase() && (before.is_lowercase() || precedes_lower && !is_plural);
        if starts_word {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).map(singular).collect()
}

fn singular(word: String) -> String {
    let is_plural = word.len() > 3 && !["ss", "us", "is"].iter().any(|end| word.ends_with(end));
    match word.strip_suffix('s').filter(|_| is_plural) {
        Some("zombie") => "zombie".into(),
        Some(stem) => match stem.strip_suffix("ie") {
            Some(root) => format!("{root}y"),
            None if stem.ends_with("sse") || stem.ends_with("xe") => stem[..stem.len() - 1].into(),
            None => stem.into(),
        },
        None => word,
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn names_are_split_however_they_are_spelt() {
        for (name, expected) in [
            ("LIST_ENEMIES", "list enemy"),
            ("enemiesPosX", "enemy pos x"),
            ("numNPCs", "num npc"),
            ("HUDSprite2", "hud sprite 2"),
            ("_Node._Position._X", "node position x"),
            ("game->bosses", "game boss"),
            ("status", "status"),
        ] {
            assert_eq!(words(name).join(" "), expected);
        }
    }
}
