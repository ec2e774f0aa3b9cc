package faults

import (
	"math/rand/v2"
	"time"
)

// delayMessages slows all that one service sends or is sent.
func delayMessages(s *Scene) error {
	services, delay := s.services(), s.ticks(1, 6)
	name := services[s.Random.IntN(len(services))]
	s.note("%s by %v", name, delay)
	return s.under(func(p packet, _ *rand.Rand) fate {
		if p.from == name || p.to == name {
			return fate{delay: delay}
		}
		return fate{}
	})
}

// reorderMessages lets many packets be overtaken, and a few arrive after their senders gave up.
func reorderMessages(s *Scene) error {
	return s.under(func(_ packet, random *rand.Rand) fate {
		switch luck := random.IntN(100); {
		case luck < 2:
			return fate{delay: upTo(random, 40*s.Tick)}
		case luck < 30:
			return fate{delay: upTo(random, s.Tick)}
		default:
			return fate{}
		}
	})
}

func repeatMessages(s *Scene) error {
	return s.under(func(p packet, random *rand.Rand) fate {
		if p.reply || random.IntN(4) > 0 {
			return fate{}
		}
		return fate{repeat: upTo(random, []time.Duration{1, 30}[random.IntN(2)]*s.Tick)}
	})
}

func loseRequests(s *Scene) error {
	return s.under(func(p packet, random *rand.Rand) fate { return fate{drop: !p.reply && random.IntN(20) == 0} })
}

func loseReplies(s *Scene) error {
	return s.under(func(p packet, random *rand.Rand) fate { return fate{drop: p.reply && random.IntN(10) == 0} })
}

func upTo(random *rand.Rand, longest time.Duration) time.Duration {
	return 1 + time.Duration(random.Int64N(int64(longest)))
}
