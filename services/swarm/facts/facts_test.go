package facts

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// checkBothWays gives the verdicts on a pair, taken as a translation in each direction.
func checkBothWays(english, spanish string) (intoSpanish, intoEnglish error) {
	en, es := Read(english, English), Read(spanish, Spanish)
	return CheckTranslation(en, es), CheckTranslation(es, en)
}

func TestAFaithfulTranslationPasses(t *testing.T) {
	for english, spanish := range map[string]string{
		"The library opens at nine.":                    "La biblioteca abre a las 9.",
		"The train is forty-five minutes late.":         "El tren lleva cuarenta y cinco minutos de retraso.",
		"It costs 1,200.50 euros.":                      "Cuesta 1.200,50 euros.",
		"Two thousand three hundred and twelve people":  "Dos mil trescientas doce personas",
		"It has 2.5 million users, or 12,000 a town.":   "Tiene 2,5 millones de usuarios, o 12 000 por ciudad.",
		"They owe three billion dollars.":               "Deben tres mil millones de dólares.",
		"Come at half past nine.":                       "Ven a las nueve y media.",
		"Come at nine twenty.":                          "Ven a las nueve y veinte.",
		"It's a quarter to five.":                       "Son las cinco menos cuarto.",
		"We leave at ten to one.":                       "Salimos a las 12:50.",
		"We open from ten to five.":                     "Abrimos de diez a cinco.",
		"The bus leaves at 5:15 p.m. on Friday.":        "El autobús sale a las 17:15 el viernes.",
		"See you tomorrow morning at 8am.":              "Nos vemos mañana por la mañana a las ocho.",
		"Wait an hour and a half.":                      "Espera una hora y media.",
		"Wait two and a half hours.":                    "Espera dos horas y media.",
		"Wait half an hour.":                            "Espera media hora.",
		"Take one pill twice a day.":                    "Tome una pastilla dos veces al día.",
		"I want the red one.":                           "Quiero el rojo.",
		"A dozen eggs, please.":                         "Una docena de huevos, por favor.",
		"I am thirty.":                                  "Tengo treinta años.",
		"She was born on May 3rd, nineteen eighty-four": "Nació el tres de mayo, 1984",
		"May I come in?":                                "¿Puedo entrar?",
		"Prices rose by 20%.":                           "Los precios subieron un veinte por ciento.",
		"It is -5 outside, on pages 3-4.":               "Hace cinco bajo cero fuera, en las páginas 3 y 4.",
		"Good morning.":                                 "Buenos dias.",
		"I didn’t see anything last night.":             "No vi nada anoche.",
		"Nobody ever calls.":                            "Nadie llama nunca.",
		"I eat neither meat nor fish.":                  "No como ni carne ni pescado.",
		"No, I never smoke.":                            "No, nunca fumo.",
		"It's cold, isn't it?":                          "Hace frío, ¿verdad?",
		"However, it is sugar-free.":                    "Sin embargo, es sin azúcar.",
		"You're welcome.":                               "De nada.",
	} {
		if a, b := checkBothWays(english, spanish); a != nil || b != nil {
			t.Errorf("%s | %s: %v; %v", english, spanish, a, b)
		}
	}
}

func TestAChangedNumberTimeOrNegationIsCaught(t *testing.T) {
	for english, spanish := range map[string]string{
		"The library opens at nine.":                      "La biblioteca está llegada a las ocho.",
		"The train takes 45 minutes to go back and forth": "El tren lleva cuarenta minutos de retraso.",
		"The train is forty hours late.":                  "El tren lleva cuarenta minutos de retraso.",
		"It was built in 2019.":                           "Se construyó en el 20.",
		"Take one pill.":                                  "Tome las pastillas.",
		"Take two pills every eight hours.":               "Tome ocho pastillas cada dos horas.",
		"We open from nine to five.":                      "Abrimos de cinco a nueve.",
		"Take 5 mg.":                                      "Tome 5 gramos.",
		"Take 1.500 mg.":                                  "Tome 1.500 mg.",
		"They owe a billion.":                             "Deben un billón.",
		"I have been there once.":                         "He estado allí once veces.",
		"Come at half past nine.":                         "Ven a las nueve.",
		"It's a quarter to five.":                         "Son las cinco y cuarto.",
		"Come at 7 pm.":                                   "Ven a las siete de la mañana.",
		"Come at 5:00.":                                   "Ven a las 17:00.",
		"Wait an hour.":                                   "Espera media hora.",
		"Wait a minute.":                                  "Espera una hora.",
		"Come at noon.":                                   "Ven a la una.",
		"Come on Tuesday.":                                "Ven el jueves.",
		"Come in March.":                                  "Ven en mayo.",
		"Come in the morning.":                            "Ven mañana.",
		"Come next week.":                                 "Ven la semana pasada.",
		"Take it before lunch.":                           "Tómelo después de comer.",
		"It is on the first floor.":                       "Está en el segundo piso.",
		"It is -5.":                                       "Hace 5.",
		"Call 6001234567890123456.":                       "Llame al 6001234567890123457.",
		"Do not take this with alcohol.":                  "Tome esto con alcohol.",
		"I can swim.":                                     "No sé nadar.",
		"Coffee with sugar.":                              "Café sin azúcar.",
		"I always smoke.":                                 "Nunca fumo.",
		"It is not impossible.":                           "Es imposible.",
		"I eat fish but I don't eat meat.":                "No como pescado pero como carne.",
	} {
		if a, b := checkBothWays(english, spanish); a == nil || b == nil {
			t.Errorf("%s | %s: %v; %v", english, spanish, a, b)
		}
	}
}

func inSpanish(n int) string {
	small := strings.Fields(`cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis diecisiete
		dieciocho diecinueve veinte veintiuno veintidós veintitrés veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve`)
	tens := strings.Fields("treinta cuarenta cincuenta sesenta setenta ochenta noventa")
	hundreds := strings.Fields("ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos")
	join := func(head, link string, rest int) string {
		if rest == 0 {
			return head
		}
		return head + link + inSpanish(rest)
	}
	switch {
	case n < 30:
		return small[n]
	case n < 100:
		return join(tens[n/10-3], " y ", n%10)
	case n < 1000:
		return join(hundreds[n/100-1], " ", n%100)
	case n < 2000:
		return join("mil", " ", n%1000)
	}
	return join(inSpanish(n/1000)+" mil", " ", n%1000)
}

func TestANumberInSpanishWordsMatchesOnlyItsFigure(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		n := random.IntN([]int{100, 3000, 1_000_000}[random.IntN(3)])
		spanish := "Hay " + inSpanish(n) + " libros."
		same, _ := checkBothWays(fmt.Sprintf("There are %d books.", n), spanish)
		other, _ := checkBothWays(fmt.Sprintf("There are %d books.", n+1), spanish)
		if same != nil || other == nil {
			t.Fatalf("%d, %s: %v; and for one more, %v", n, spanish, same, other)
		}
	}
}

func TestASummaryMayLeaveOutButNotChange(t *testing.T) {
	source := Read(`In 2019 the council hired forty gardeners. On Monday it did not approve the new bridge, which would take 3 years to build.
		Nobody was hurt in the flood. The market opens at 9:30.`, English)
	stem := func(word string) string {
		if len(word) < 4 {
			return ""
		}
		return word[:4]
	}
	for summary, faithful := range map[string]bool{
		"The council hired 40 gardeners in 2019.":       true,
		"The council has not approved the bridge.":      true,
		"The council rejected the bridge on Monday.":    true,
		"The market opens at half past nine.":           true,
		"There was a flood, but nobody was hurt.":       false, // "flood" is only in a negated clause: doubt counts against it
		"The council hired 20 gardeners.":               false,
		"The council hired fifty gardeners.":            false,
		"The bridge would take three months to build.":  false,
		"The market opens at nine.":                     false,
		"On Friday it did not approve the bridge.":      false,
		"The council approved the new bridge.":          false,
		"The council accepted the new bridge on Monday": false,
		"The council hired gardeners and approved it.":  false,
		"People were hurt in the flood.":                false,
		"The council hired no gardeners.":               false,
	} {
		if err := CheckSummary(source, Read(summary, English), stem); (err == nil) != faithful {
			t.Errorf("%s: %v", summary, err)
		}
	}
}

func TestASummaryKeepsEachFigureWithItsOwner(t *testing.T) {
	source := Read(`Ann paid 40 euros on Monday. Bob paid 15 euros on Friday. The corner shop opens at 9 and closes at 5.
		The night was -3 degrees. The drug is not safe for children but is safe for adults.`, English)
	stem := func(word string) string {
		if len(word) < 3 || word == "the" || word == "and" {
			return ""
		}
		return word[:min(len(word), 4)]
	}
	for summary, faithful := range map[string]bool{
		"Ann paid forty euros and Bob paid 15 euros.": true,
		"On Friday Bob paid 15 euros.":                true,
		"The corner shop closes at 5.":                true,
		"The night was minus three degrees.":          true,
		"The drug is not safe for children.":          true,
		"Ann paid 15 euros.":                          false,
		"Bob paid on Monday.":                         false,
		"The corner shop opens at 5.":                 false,
		"The night was 3 degrees.":                    false,
		"The drug is not safe for adults.":            false,
	} {
		if err := CheckSummary(source, Read(summary, English), stem); (err == nil) != faithful {
			t.Errorf("%s: %v", summary, err)
		}
	}
}
