"""Podmobs in plain Python, written from its two pages of docs and sharing no code with the rules.

`Referee.play()` is a whole game as a generator: it yields the mover and the legal actions, and is
sent the action. Its dice, deals, draws and random targets are those that the engine announced.
"""

import re
from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import product

from cardclash.envs.podmobs.state import Happening

FOR_GOOD, FIRST_ITEM, FIELD, RESERVE = 10, 32, range(3), range(3, 5)
ADVANTAGE = {"fire": "grass", "ice": "sand", "grass": "sand", "sand": "void", "void": "fire"}
DISADVANTAGE = {"fire": "ice", "ice": "fire", "grass": "void", "sand": "grass", "void": "ice"}
#: By the attacker's match-up and the die. None is a miss.
BONUS = {0: (None, None, 0, 0, 1, 2), 1: (None, 0, 0, 1, 2, 2), -1: (None, None, None, 0, 0, 1)}
HALVES_LEFT = {1: (4, 2, 2, 2, 2, 1), -1: (2, 2, 2, 2, 1, 0)}
COLUMNS = ("damage", "heal", "mana", "shield", "attack", "defence", "stun", "ap")
SENTENCE = re.compile(
    r"(?:(?P<trigger>[a-z ]+): )?(?P<verb>[a-z]+) (?P<amount>[-+]?\d+)(?:d(?P<sides>\d+))?"
    r"(?: to(?: (?P<region>fire|ice|grass|sand|void))? (?P<target>[a-z]+))?(?: for (?P<turns>\d))?"
)
#: The events that hold chance, and which of their numbers it decides.
CHANCE = {
    Happening.DEALT: "a",
    Happening.DREW: "a",
    Happening.DISCARDED: "a",
    Happening.LUCKY_DRAW: "a",
    Happening.ATTACKED: "c",
    Happening.DEFENDED: "a",
    Happening.ROLLED: "a",
    Happening.ROLLED_AMOUNT: "a",
    Happening.SINGLED_OUT: "a",
}
DIE = range(1, 7)


@dataclass(frozen=True)
class Sentence:
    verb: str
    #: With `sides`, how many dice.
    amount: int
    target: str | None
    turns: int = FOR_GOOD
    sides: int = 0
    region: str | None = None
    trigger: str | None = None


def parse(text):
    sentences, trigger = [], None
    for words in filter(str.strip, text.lower().split(";")):
        said = SENTENCE.fullmatch(" ".join(words.split()))
        trigger = said["trigger"] or trigger
        target = "caster" if said["target"] == "self" else said["target"]
        numbers = int(said["turns"] or FOR_GOOD), int(said["sides"] or 0)
        sentences.append(
            Sentence(said["verb"], int(said["amount"]), target, *numbers, said["region"], trigger)
        )
    return sentences


def sentences_of(support):
    """An ability's or an item's columns, and then its effects."""
    columns = [
        Sentence(
            "deal" if column == "damage" else column,
            getattr(support, column),
            None if column == "ap" else support.target,
            support.turns,
        )
        for column in COLUMNS
        if getattr(support, column)
    ]
    return columns + parse(support.effects)


def clamp(number, least, most):
    return max(least, min(number, most))


class Mob:
    def __init__(self, number, card, owner):
        self.number, self.card, self.owner = number, card, owner
        self.sentences = parse(card.effects)
        self.health, self.mana, self.has_attacked = card.health, card.mana, False
        self.gains = {"attack": 0, "defence": 0}
        self.leave_field()

    def leave_field(self):
        self.lucky_health = 0
        #: The amount and the turns left of a shield, a poison, a stun or a timed change, by verb.
        self.timed = {}

    def stat(self, name):
        change, _ = self.timed.get(name, (0, 0))
        return max(0, getattr(self.card, name) + self.gains[name] + change)

    def count_down(self):
        self.timed = {
            verb: (amount, turns if turns == FOR_GOOD else turns - 1)
            for verb, (amount, turns) in self.timed.items()
            if turns > 1
        }


@dataclass(eq=False)
class Player:
    seat: int
    places: list = field(default_factory=list)
    fallen: list = field(default_factory=list)
    #: The card in each slot. The piles hold slots, and a slot that is in none is used up.
    support: list = field(default_factory=list)
    shuffled: list = field(default_factory=list)
    hand: list = field(default_factory=list)
    under: list = field(default_factory=list)
    in_play: list = field(default_factory=list)
    next_ap: int = 0
    is_out: bool = False

    @property
    def mobs(self):
        return list(filter(None, self.places))

    @property
    def fielded(self):
        return list(filter(None, self.places[:3]))


class Referee:
    """One game with the set `cards`, and with `rules`, which has the options as attributes."""

    def __init__(self, cards, rules):
        self.mob_cards, abilities, items = (
            [card for card in kind for _ in range(card.copies)]
            for kind in (cards.mobs, cards.abilities, cards.items)
        )
        self.support_cards = dict(enumerate(abilities)) | dict(enumerate(items, FIRST_ITEM))
        self.leftovers = set(self.support_cards)
        self.rules, self.players = rules, [Player(seat) for seat in range(rules.players)]
        self.round = self.ap = self.ap_gained = 0
        self.active, self.is_over = None, False
        #: Fallen mobs whose `when falls` waits, each with its attacker if it had one.
        self.falling = []
        self.announced = deque()
        #: How often each verb, trigger and target has acted.
        self.seen = Counter()

    # Chance

    def hear(self, events):
        """Take the chance out of a move's events, before making that move."""
        for event in events:
            if event.kind in CHANCE:
                self.announced.append((Happening(event.kind), getattr(event, CHANCE[event.kind])))

    def chance(self, kind, possible):
        assert self.announced, f"the engine left out {kind.name}"
        announced, outcome = self.announced.popleft()
        assert announced == kind, f"the engine had {announced.name} in place of {kind.name}"
        assert outcome in possible, f"{kind.name} gave {outcome}, which is not among {possible}"
        return outcome

    # Who is where

    def ask(self, player, choices):
        """Yield a decision, and return what the chosen action's name stands for."""
        return choices[(yield player.seat, set(choices))]

    def in_turn_order(self, first):
        return self.players[first.seat :] + self.players[: first.seat]

    def opponents(self, player):
        return [other for other in self.in_turn_order(player)[1:] if not other.is_out]

    def enemies(self, player):
        return [mob for other in self.opponents(player) for mob in other.fielded]

    def address(self, mob):
        side = self.in_turn_order(self.active).index(mob.owner)
        return f"side_{side}_mob_{mob.owner.places.index(mob)}"

    def pick_target(self, mobs):
        return self.ask(self.active, {f"target_{self.address(mob)}": mob for mob in mobs})

    def matchup(self, attacker, defender):
        def column(own, other):
            return (ADVANTAGE[own] == other) - (DISADVANTAGE[own] == other)

        regions = attacker.card.region, defender.card.region
        ours, theirs = column(*regions), -column(*reversed(regions))
        verdicts = {"attacker": ours, "defender": theirs, "both": clamp(ours + theirs, -1, 1)}
        return verdicts[self.rules.chart_column]

    # The game

    def play(self):
        yield from self.set_up()
        while self.round < self.rules.max_rounds:
            self.round += 1
            for player in self.players:
                if not player.is_out:
                    yield from self.turn(player)
                if self.is_over:
                    return
        healths = [sum(mob.health for mob in player.mobs) for player in self.players]
        for player, health in zip(self.players, healths, strict=True):
            player.is_out |= health < max(healths)
        self.is_over = True
        self.seen["last round"] += 1

    def set_up(self):
        offer = {f"draft_{number}": number for number in range(len(self.mob_cards))}
        for pick in range(5):
            for player in self.players[:: -1 if self.rules.snake_draft and pick % 2 else 1]:
                number = yield from self.ask(player, offer)
                del offer[f"draft_{number}"]
                player.places.append(Mob(number, self.mob_cards[number], player))
        for player, _ in product(self.players, range(3)):
            card = self.chance(Happening.DEALT, self.leftovers_like(0))
            self.leftovers.remove(card)
            player.support.append(card)
        for player in self.players * 2:
            offer = {f"pick_item_{card - FIRST_ITEM}": card for card in self.leftovers_like(3)}
            card = yield from self.ask(player, offer)
            self.leftovers.remove(card)
            player.support.append(card)
        for player in self.players:
            places = player.places
            for first in FIELD:
                place = yield from self.ask(player, {f"field_{n}": n for n in range(first, 5)})
                places[first], places[place] = places[place], places[first]
            player.shuffled = list(range(5))
            self.draw(player, self.rules.hand_size)

    def turn(self, player):
        self.begin_turn(player)
        may_draw_lucky = self.rules.lucky_draw
        while self.ap > 0 and not (player.is_out or self.is_over):
            move, *details = yield from self.ask(player, self.moves(player, may_draw_lucky))
            if move is None:
                break
            # A summon that an empty field forces leaves the Lucky Draw open.
            may_draw_lucky = may_draw_lucky and not player.fielded
            self.ap -= 1
            yield from move(player, *details) or ()
            self.act_on_falls()
            self.put_out()
        if not self.is_over:
            for mob in player.mobs:
                mob.has_attacked = False
                mob.count_down()

    def begin_turn(self, player):
        is_first, rules = self.active is None, self.rules
        ap = rules.first_turn_ap if is_first and rules.first_turn_ap else rules.ap_per_turn
        self.active, self.ap, self.ap_gained = player, max(1, ap + player.next_ap), 0
        player.next_ap = 0
        for mob in player.mobs if rules.mana_in_reserve else player.fielded:
            mob.mana = min(mob.mana + rules.mana_per_turn, mob.card.mana)
            mob.lucky_health = 0
        self.draw(player, rules.hand_size - len(player.hand))
        for mob in player.fielded:
            if "poison" in mob.timed:
                self.hurt(mob, mob.timed["poison"][0])
        self.act_on_falls()
        for place in FIELD:
            if player.places[place]:
                self.set_off(player.places[place], "each turn")
        self.ap = max(self.ap, 1)
        self.put_out()

    def put_out(self):
        beaten = [player for player in self.players if not (player.is_out or player.mobs)]
        standing = sum(bool(player.mobs) for player in self.players)
        self.is_over = standing <= 1
        if standing:  # Or else the last have fallen together, and draw.
            for player in beaten:
                player.is_out = True

    def moves(self, player, may_draw_lucky):
        """Each legal action's method and its arguments."""
        places, moves = player.places, {}
        reserves = [place for place in RESERVE if places[place]]
        if None in places[:3]:
            moves |= {
                f"summon_{place}": (self.swap, places.index(None), place) for place in reserves
            }
        if not player.fielded:
            return moves
        moves["end_turn"] = (None,)
        if may_draw_lucky:
            moves["lucky_draw"] = (self.lucky_draw,)
        for mob in player.fielded:
            own = places.index(mob)
            moves |= {f"swap_{own}_for_{place}": (self.swap, own, place) for place in reserves}
            if not ("stun" in mob.timed or (self.rules.one_attack_per_mob and mob.has_attacked)):
                for enemy in self.enemies(player):
                    moves[f"attack_{self.address(enemy)}_with_{own}"] = (self.attack, mob, enemy)
        for slot in player.hand:
            if self.is_playable(player, slot):
                moves[f"play_{slot}"] = (self.play_card, slot)
        return moves

    # The moves

    def swap(self, player, own, reserve):
        """A summon is a swap with an empty place."""
        places = player.places
        places[own], places[reserve] = places[reserve], places[own]
        if places[reserve]:
            places[reserve].leave_field()
        self.set_off(places[own], "when summoned")

    def attack(self, player, attacker, defender):
        attacker.has_attacked = True
        matchup = self.matchup(attacker, defender)
        bonus = BONUS[matchup][self.chance(Happening.ATTACKED, DIE) - 1]
        if bonus is None:
            return
        damage = max(1, attacker.stat("attack") + bonus - defender.stat("defence"))
        if matchup:
            rolls = yield from self.ask(defender.owner, {"roll_defence": True, "take_hit": False})
            if die := self.chance(Happening.DEFENDED, DIE if rolls else [0]):
                damage = (damage * HALVES_LEFT[matchup][die - 1] + 1) // 2
        if damage:
            self.hurt(defender, damage, attacker)
            self.set_off(defender, "when hit", attacker)

    def lucky_draw(self, player):
        die = self.chance(Happening.LUCKY_DRAW, DIE)
        allies, enemies = player.fielded, self.enemies(player)
        if die == 1:
            self.ap = max(0, self.ap - 1)
        elif die == 2:
            allowed = {"anyone": allies + enemies, "enemy": enemies, "ally": allies}
            if mobs := allowed[self.rules.lucky_damage_to]:
                self.hurt((yield from self.pick_target(mobs)), 3)
        elif die == 3 and self.rules.lucky_card_from == "deck":
            self.draw(player, 1)
        elif die == 3:
            self.draw_leftover(player)
        elif die == 4:
            self.ap += 1
        elif die == 5:
            mob = yield from self.pick_target(allies)
            mob.lucky_health = 3
        else:
            mob = yield from self.pick_target(allies + enemies)
            mob.mana = min(mob.mana + 2, mob.card.mana)

    def needs(self, player, slot):
        """The card in a slot, its sentences, and the targets that they name."""
        card = self.support_cards[player.support[slot]]
        sentences = sentences_of(card)
        targets = {sentence.target for sentence in sentences}
        return card, sentences, targets | {"caster"} if slot < 3 else targets

    def casters(self, player, card):
        return [mob for mob in player.fielded if "stun" not in mob.timed and mob.mana >= card.cost]

    def is_playable(self, player, slot):
        card, _, targets = self.needs(player, slot)
        if "caster" in targets and not self.casters(player, card):
            return False
        return bool(self.enemies(player)) or not targets & {"enemy", "enemies"}

    def play_card(self, player, slot):
        card, sentences, targets = self.needs(player, slot)
        player.hand.remove(slot)
        player.in_play, named = [slot], {}
        if "caster" in targets:
            casters = {f"cast_with_{player.places.index(m)}": m for m in self.casters(player, card)}
            named["caster"] = yield from self.ask(player, casters)
            named["caster"].mana -= card.cost
        if "enemy" in targets:
            named["enemy"] = yield from self.pick_target(self.enemies(player))
        if "ally" in targets:
            named["ally"] = yield from self.pick_target(player.fielded)
        if card.roll <= 1 or self.chance(Happening.ROLLED, DIE) >= card.roll:
            for sentence in sentences:
                self.act(sentence, player, named, slot < 3 and self.rules.ability_matchups)
        self.act_on_falls()
        player.in_play = []
        if slot < 3 and not self.rules.abilities_once:
            player.under.append(slot)

    # Support cards

    def leftovers_like(self, slot):
        return {card for card in self.leftovers if (card < FIRST_ITEM) == (slot < 3)}

    def take_from_deck(self, player, slots, kind=Happening.DREW):
        slot = player.support.index(self.chance(kind, [player.support[slot] for slot in slots]))
        (player.shuffled or player.under).remove(slot)
        return slot

    def draw(self, player, cards):
        for _ in range(cards):
            if top := player.shuffled or player.under[:1]:
                player.hand.append(self.take_from_deck(player, top))

    def draw_leftover(self, player):
        unused = player.shuffled + player.hand + player.under
        free = [slot for slot in range(5) if slot not in unused and self.leftovers_like(slot)]
        if free:
            slot = free[0]
            self.chance(Happening.DISCARDED, [player.support[slot]])
        elif top := player.shuffled or player.under[:1]:
            # Only a card that gives way is announced as discarded.
            if self.announced[0][0] != Happening.DISCARDED:
                stay = [slot for slot in top if not self.leftovers_like(slot)]
                player.hand.append(self.take_from_deck(player, stay))
                return
            slot = self.take_from_deck(player, top, Happening.DISCARDED)
        else:
            return
        player.support[slot] = self.chance(Happening.DREW, self.leftovers_like(slot))
        self.leftovers.remove(player.support[slot])
        player.hand.append(slot)
        self.seen["leftover"] += 1

    # Effects

    def set_off(self, mob, trigger, attacker=None):
        """A mob's own effects, whose victims' `when falls` does not act."""
        waiting = list(self.falling)
        for sentence in mob.sentences:
            if sentence.trigger == trigger:
                self.act(sentence, mob.owner, {"caster": mob, "attacker": attacker})
        self.falling = waiting

    def act_on_falls(self):
        order = self.in_turn_order(self.active)
        falling = sorted(
            self.falling, key=lambda fall: (order.index(fall[0].owner), fall[0].number)
        )
        self.falling = []
        for mob, attacker in falling:
            self.set_off(mob, "when falls", attacker)

    def act(self, sentence, owner, named, has_matchup=False):
        """`named` has the mobs that single targets stand for. Chance picks any that it lacks."""
        amount = self.amount(sentence)
        if sentence.verb == "ap":
            opponents = self.opponents(owner)
            whom = {None: [owner], "opponent": opponents[:1], "opponents": opponents}
            targets = whom[sentence.target]
        elif sentence.verb in ("draw", "revive"):
            targets = [owner]
        else:
            targets = self.mobs_meant(sentence, owner, named)
        for target in targets:
            self.seen.update([sentence.verb, sentence.trigger, sentence.target, sentence.region])
            self.seen["dice"] += bool(sentence.sides)
            if sentence.verb == "ap":
                self.change_ap(target, amount)
            elif sentence.verb == "draw":
                self.draw(target, amount)
            elif sentence.verb == "revive":
                self.revive(target, amount, named["caster"] if sentence.trigger else None)
            elif sentence.verb == "deal":
                matchup = self.matchup(named["caster"], target) if has_matchup else 0
                self.hurt(target, max(1, amount + matchup))
            else:
                self.change(target, sentence.verb, amount, sentence.turns)

    def mobs_meant(self, sentence, owner, named):
        target, allies, enemies = sentence.target, owner.fielded, self.enemies(owner)
        pools = {"ally": allies, "allies": allies, "enemy": enemies, "enemies": enemies}
        mobs = pools.get(target, allies + enemies)
        mobs = [mob for mob in mobs if sentence.region in (None, mob.card.region)]
        if target in named:
            return [mob for mob in mobs if mob is named[target]]
        if target in ("ally", "enemy") and mobs:
            by_number = {mob.number: mob for mob in mobs}
            return [by_number[self.chance(Happening.SINGLED_OUT, by_number)]]
        return mobs

    def amount(self, sentence):
        if not sentence.sides:
            return sentence.amount
        dice = abs(sentence.amount)
        total = self.chance(Happening.ROLLED_AMOUNT, range(dice, dice * sentence.sides + 1))
        return total if sentence.amount > 0 else -total

    def hurt(self, mob, damage, attacker=None):
        lucky = min(damage, mob.lucky_health)
        mob.lucky_health, damage = mob.lucky_health - lucky, damage - lucky
        shield, turns = mob.timed.pop("shield", (0, 0))
        if shield > damage:
            mob.timed["shield"] = (shield - damage, turns)
        mob.health -= clamp(damage - shield, 0, mob.health)
        if not mob.health:
            mob.owner.places[mob.owner.places.index(mob)] = None
            mob.owner.fallen.append(mob)
            mob.gains = {"attack": 0, "defence": 0}
            mob.leave_field()
            self.falling.append((mob, attacker))

    def change(self, mob, verb, amount, turns):
        if verb == "heal":
            mob.health = min(mob.health + amount, mob.card.health)
        elif verb == "mana":
            mob.mana = clamp(mob.mana + amount, 0, mob.card.mana)
        elif verb == "stun":
            _, running = mob.timed.get("stun", (1, 0))
            mob.timed["stun"] = (1, max(running, amount))
        elif verb in mob.gains and turns == FOR_GOOD:
            printed = getattr(mob.card, verb)
            mob.gains[verb] = clamp(mob.gains[verb] + amount, -printed, 20 - printed)
        else:
            mob.timed[verb] = (amount, turns)

    def revive(self, player, health, itself):
        if fallen := [mob for mob in player.fallen if mob is not itself]:
            mob = min(fallen, key=lambda mob: (-mob.card.health, mob.number))
            mob.health, mob.mana, mob.has_attacked = min(health, mob.card.health), 0, False
            player.fallen.remove(mob)
            player.places[player.places.index(None)] = mob
            self.seen["revived"] += 1

    def change_ap(self, player, amount):
        if player is self.active:
            now = clamp(amount, -self.ap, 15 - self.ap_gained)
            self.ap, self.ap_gained = self.ap + now, self.ap_gained + max(now, 0)
            amount = min(amount - now, 0)
        player.next_ap = clamp(player.next_ap + amount, -3, 3)
